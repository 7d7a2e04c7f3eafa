#!/bin/bash
# give_orders.sh ORDERS [ARGUMENT...]: starts the program that standby.py waits to run, or with no
# argument dismisses it.
set -eu
orders=$1
shift
for argument; do printf '%s\0' "$argument"; done >"$orders.part"
mv "$orders.part" "$orders"
