# shellcheck shell=bash
# Sets `private` to the options of an apt for Debian 13 that lives in ./apt, on the host's mirror.
mirror=${DCUFORGE_DEBIAN_MIRROR:-$(apt-get indextargets --no-release-info --format "\$(REPO_URI)" | grep '/debian/$' | sed -n 1p)}
mkdir -p apt/lists/partial
printf '%s %s trixie main\n' deb "$mirror" deb-src "$mirror" >apt/sources.list
private=(-qq -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$PWD/apt/lists"
    -o Dir::Cache="$PWD/apt")
apt-get "${private[@]}" update
