#!/bin/sh
exec nvcc "-I$2/include" -c "$1" -o kernel.o
