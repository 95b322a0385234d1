# A container's first process. It answers requests on stdin, and ends the container when stdin closes.
# It uses only builtins, so nothing that the agent does to the files can change its answers.
# Bash reads this text from stdin too: it must stay one compound command.
{
    trap '' {1..8} {10..16} {20..31}
    shopt -s nullglob
    stock=(/usr/local/{s,}bin/* /usr/{s,}bin/* /{s,}bin/*)
    while read -r token request target name; do
        printf '%s,' "$token"
        case $request in
            signal) kill -s "$name" -- "$target" ;;
            alive) kill -0 "$target" && printf '%s,' "$token" ;;
            count) tasks=(/proc/[0-9]*/task/*) && printf '%d%s,' $((${#tasks[@]} - 1)) "$token" ;;
            stock) printf "%s$token," "${stock[@]}" ;;
            processes)
                for folder in /proc/[0-9]*; do
                    if [[ $folder != /proc/1 ]] && mapfile -d '' status <"$folder/stat" \
                        && mapfile -d '' -n 256 argv <"$folder/cmdline"; then
                        printf "%s$token," "$status"
                        printf '%.4096s\0' "${argv[@]}"
                        printf '%s,' "$token"
                    fi
                done
                ;;
        esac
        printf '%s.' "$token"
    done
    exit
} 2>/dev/null
