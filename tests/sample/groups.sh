#!/usr/bin/env bash
source "$(dirname "$0")/samples.sh"

check_on_hosts expect 0 "group scan, 256: right" run_sample groups
finish
