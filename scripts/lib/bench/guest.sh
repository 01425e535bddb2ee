# shellcheck shell=bash
# What the Soft-RoCE guest adds to a cell.
mkdir project
guest_step='"steps": { "run": "ibv_devinfo", "rdma": "required" }'
echo '{ "cells": "OS=debian", "steps": { "run": "true" } }' >project/none.json
echo "{ \"cells\": \"OS=debian\", $guest_step }" >project/saved.json
echo "{ \"cells\": \"OS=debian\", \"vm\": { \"memory\": \"2g\" }, $guest_step }" >project/boot.json

no_guest() { rdmatrix run -f project/none.json; }
saved_state() { rdmatrix run -f project/saved.json --rdma vm; }
full_boot() { rdmatrix run -f project/boot.json --rdma vm; }

race 1 5 no_guest saved_state full_boot
row "one cell with \`ibv_devinfo\` in the guest" saved_state 'a cell with no guest' no_guest
row "the same at another \`vm\` size, which boots" full_boot 'the same' no_guest
