#!/bin/sh
# Gradescope runs this once, as root, to build the autograder's image.
set -eu
apt-get update
apt-get install -y make
make -C /autograder/source/stackyard
