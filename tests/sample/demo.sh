#!/usr/bin/env bash
# The demo compares its own result with Parallel.For's; this covers its files and its messages.
source "$(dirname "$0")/samples.sh"

demo() {
    run_sample demo mono "$@"
}

writes_a_png_that_it_can_read() {
    expect 0 "The same pixels" demo "première image.png"
    [[ $(head -c 4 "première image.png") == $'\x89PNG' ]]
    expect 0 "1920 x 1080 pixels" demo second.png "première image.png"
}

# Two white pixels, as a PPM, which stb reads like any other format.
inverts_an_image_smaller_than_the_blur() {
    printf 'P6 2 1 255\n\377\377\377\377\377\377' >white.ppm
    expect 0 "2 x 1 pixels" demo black.png white.ppm
    demo white.png black.png
    demo black-again.png white.png
    cmp black.png black-again.png
    expect 1 differ cmp black.png white.png
}

names_the_file_that_it_cannot_use() {
    echo "no picture" >notes.txt
    expect 1 "notes.txt is not a readable PNG or JPEG" demo unwritten.png notes.txt
    expect 1 missing.png demo unwritten.png missing.png
    [[ ! -e unwritten.png ]]
}

check writes_a_png_that_it_can_read
check inverts_an_image_smaller_than_the_blur
check names_the_file_that_it_cannot_use
finish
