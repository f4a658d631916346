#!/usr/bin/env bash
# state.sh seal|open FILE: the projects in $PATCHHOUND_HOME, to or from a file under $STATE_KEY.
set -euo pipefail
umask 077

file=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

with_key() {
  gpg --homedir "$scratch" --batch --yes --quiet --no-symkey-cache --pinentry-mode loopback \
    --passphrase-fd 3 "$@" 3<<<"$STATE_KEY"
}

# Also on opening, so that no training is spent on what cannot be saved.
if [[ $STATE_KEY || $1 == seal ]] && ((${#STATE_KEY} < 32)); then
  echo "The state key must be 32 random characters or more: try openssl rand -hex 32." >&2
  exit 1
fi

case $1 in
seal)
  tar -C "$PATCHHOUND_HOME" -c projects |
    with_key --symmetric --cipher-algo AES256 --compress-level 1 --output "$file"
  ;;
open)
  [[ -f $file ]] || exit 0
  # Nothing is unpacked until all is verified, and gpg also succeeds on what was never encrypted.
  if with_key --status-file "$scratch/status" --output "$scratch/tar" --decrypt "$file" &&
    grep -q '^\[GNUPG:\] DECRYPTION_OKAY' "$scratch/status"; then
    mkdir -p "$PATCHHOUND_HOME"
    tar -C "$PATCHHOUND_HOME" -xf "$scratch/tar"
  else
    echo "The cached state is damaged or under another key, so this run starts without it." >&2
  fi
  ;;
*)
  echo "Usage: state.sh seal|open FILE" >&2
  exit 2
  ;;
esac
