/* The twins of Everyday/Text.cs. */
#include "twins.h"

void edit_distance(int count, Char **words, const Char *wanted, int *distances)
{
    int wanted_length = length_of(wanted);
    PARALLEL_FOR
    for (int i = 0; i < count; i++) {
        const Char *word = words[i];
        int length = length_of(word), costs[32] = {0};
        for (int k = 0; k <= length; k++)
            costs[k] = k;
        for (int at = 0; at < wanted_length; at++) {
            int diagonal = costs[0]++;
            for (int k = 1; k <= length; k++) {
                int replacing = diagonal + (word[k - 1] == wanted[at] ? 0 : 1);
                diagonal = costs[k];
                costs[k] = min(replacing, min(costs[k], costs[k - 1]) + 1);
            }
        }
        distances[i] = costs[length];
    }
}

void crc32_of_blocks(int blocks, int block_bytes, const uint32_t *remainders, const uint8_t *data,
                     uint32_t *sums)
{
    PARALLEL_FOR
    for (int block = 0; block < blocks; block++) {
        uint32_t crc = UINT32_MAX;
        for (int k = 0; k < block_bytes; k++)
            crc = remainders[(crc ^ data[block * block_bytes + k]) & 0xFF] ^ (crc >> 8);
        sums[block] = ~crc;
    }
}

void adler32_of_files(int count, uint8_t **files, uint32_t *sums)
{
    PARALLEL_FOR_UNEVEN
    for (int i = 0; i < count; i++) {
        uint32_t low = 1, high = 0;
        for (int k = 0; k < length_of(files[i]); k++) {
            low = (low + files[i][k]) % 65521;
            high = (high + low) % 65521;
        }
        sums[i] = high << 16 | low;
    }
}

void csv_totals(int count, Char **lines, int64_t *totals)
{
    PARALLEL_FOR
    for (int i = 0; i < count; i++) {
        int64_t total = 0;
        int field = 0;
        for (int k = 0; k < length_of(lines[i]); k++) {
            Char symbol = lines[i][k];
            if (symbol == ',') {
                total += field;
                field = 0;
            } else {
                field = field * 10 + (symbol - '0');
            }
        }
        totals[i] = total + field;
    }
}
