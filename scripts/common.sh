# Shared by the scripts: the project's root, packages, and the environment for mpirun.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Runs apt-get as root, and tries again for as long as another process holds one of its locks.
# apt's own DPkg::Lock::Timeout covers neither the lock of the lists nor that of the archives.
patient_apt() {
    local sudo=() errors status waiting=
    ((EUID == 0)) || sudo=(sudo)
    while true; do
        status=0
        # .ci/run starts several scripts at once, which take turns by flock.
        errors=$(flock "$root/scripts" "${sudo[@]}" env LC_ALL=C DEBIAN_FRONTEND=noninteractive \
            apt-get -qq "$@" 2>&1 >/dev/null) || status=$?
        [[ $status != 0 && $errors =~ (Could not get lock|locked by another process) ]] || break
        [[ $waiting ]] || echo "Waiting for apt's lock: ${errors%%$'\n'*}"
        waiting=yes
        sleep 1
    done
    [[ -z $errors ]] || echo "$errors" >&2
    return "$status"
}

# Installs the Debian packages that are missing, saying which. On another system, lists them.
need_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian. Make sure that you have your system's equivalents of: $*"
        return
    fi
    local missing=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    patient_apt update && patient_apt install -y --no-install-recommends "${missing[@]}"
}

# CMake reads this when it first configures a folder.
if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}
fi

if ((EUID == 0)); then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi
