#!/bin/sh
# sanitized.sh REPORTS COMMAND...: runs a command, and fails if any process under it made a sanitizer report.
# Reports go to files in the folder REPORTS: a worker's stderr is captured, and its death is only a failed job.
set -eu

mkdir -p "$1"
reports=$(cd "$1" && pwd)
shift
rm -f "$reports"/report.*

# Some tests crash a plug-in, or ask for too much memory, on purpose; that must end as it does without sanitizers.
common="log_path='$reports/report':log_exe_name=1:handle_segv=0:handle_abort=0:allocator_may_return_null=1"
export ASAN_OPTIONS="$common:detect_leaks=1"
export UBSAN_OPTIONS="$common:print_stacktrace=1"

# libgit2 1.5 leaks PCRE2's match data as it opens a repository with extensions, such as a partial clone.
echo 'leak:libpcre2-8.so' >"$reports/suppressions"
# glibc's newlocale leaks its copy of LOCPATH, which one story sets.
echo 'leak:__argz_add_sep' >>"$reports/suppressions"
export LSAN_OPTIONS="suppressions='$reports/suppressions':print_suppressions=0"

status=0
"$@" || status=$?

for report in "$reports"/report.*; do
    if [ -f "$report" ] && grep -qv 'WARNING: AddressSanitizer failed to allocate' "$report"; then
        echo "Sanitizer report $report:" >&2
        cat "$report" >&2
        status=1
    fi
done
exit "$status"
