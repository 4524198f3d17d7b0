#!/bin/bash
# enter.sh ROOT COMMAND...: runs the command with that folder as its root, and nothing else of this
# machine's files in reach. Its mounts and processes are in namespaces of their own, and end with it.
#
# SEALED=yes also takes away the network, and makes all but /tmp and /var/lib/stackyard read-only.
set -euo pipefail
if [ $$ -ne 1 ]; then
    exec unshare --mount --ipc ${SEALED:+--net} --pid --fork --kill-child "$0" "$@"
fi
root=$1
shift

# What it takes to reach a package registry from this network.
passed=()
for name in http_proxy https_proxy no_proxy npm_config_registry; do
    [ -z "${!name:-}" ] || passed+=("$name=${!name}")
done
if [ -n "${NODE_EXTRA_CA_CERTS:-}" ]; then
    cp "$NODE_EXTRA_CA_CERTS" "$root/etc/extra-ca.pem"
    passed+=(NODE_EXTRA_CA_CERTS=/etc/extra-ca.pem)
fi

mount --bind "$root" "$root"
cd "$root"
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t devpts -o newinstance,ptmxmode=0666,gid=5 devpts dev/pts
mount -t tmpfs tmpfs dev/shm
if [ -n "${SEALED:-}" ]; then
    ip link set lo up
    mount -t tmpfs tmpfs tmp
    mount --bind var/lib/stackyard var/lib/stackyard
    mount -o remount,bind,ro .
fi
pivot_root . mnt
umount --lazy /mnt
cd /
# This shell stays, to reap orphans as an init would.
env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root \
    DEBIAN_FRONTEND=noninteractive "${passed[@]}" "$@"
