#!/usr/bin/env bash
source "$(dirname "$0")/samples.sh"

check_on_hosts expect 0 "2, 4, 6 on " run_sample quickstart
finish
