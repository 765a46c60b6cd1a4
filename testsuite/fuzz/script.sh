# shellcheck shell=bash
find "$SOURCE"/{testsuite,tapsets,examples} -name '*.stp' -size -4 -exec cp --backup=numbered -t . {} +
