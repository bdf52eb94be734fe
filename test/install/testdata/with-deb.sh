#!/bin/sh
# usage: unshare --mount with-deb.sh SCRATCH PACKAGE COMMAND...
# Installs a package where only this mount namespace sees it, runs a command, removes the package,
# and fails if anything of it is left.
set -eu
scratch=$1 package=$2
shift 2
PATH=$PATH:/usr/sbin:/sbin

mount -t tmpfs tmpfs "$scratch"
for folder in /usr /etc /var; do
    mkdir "$scratch$folder" "$scratch$folder.work"
    mount -t overlay overlay -o "lowerdir=$folder,upperdir=$scratch$folder,workdir=$scratch$folder.work" "$folder"
done
# The machine may be installing something else, and indexing every manual takes minutes.
rm -f /var/lib/dpkg/lock /var/lib/dpkg/lock-frontend /var/lib/man-db/auto-update

dpkg --install "$package" >&2
dpkg --verify cltrace >&2
"$@"
dpkg --remove cltrace >&2
! { find "$scratch/usr" -name '*cltrace*' ! -type c && ldconfig -p; } | grep cltrace >&2
