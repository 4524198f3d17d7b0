# shellcheck shell=bash disable=SC2034,SC2154
# Follows a Dockerfile without Docker, with a clean root for each stage. Read by run.sh, whose
# release of Debian stands for the argument DEBIAN. It knows only the forms that ours uses, and fails
# on any other. Leaves the last stage's settings in image_*.

# copy_into_stage CONTEXT [--from=STAGE] SOURCE DESTINATION
copy_into_stage() {
    local from=$1
    shift
    if [[ $1 == --from=* ]]; then
        from=$work/stage-${1#--from=}
        shift
    fi
    local destination=$work/$image_root/$image_folder/$2
    [[ $2 != /* ]] || destination=$work/$image_root$2
    mkdir -p "$(dirname "$destination")"
    cp -RT "$from/$1" "$destination"
}

follow_dockerfile() {
    local context=$1 instruction rest words
    while read -r -u 3 instruction rest; do
        read -ra words <<<"$rest"
        case $instruction in
        FROM)
            [ "${words[0]}" = 'debian:${DEBIAN}-slim' ]
            image_root=stage-${words[2]:-last} image_folder=/ image_user='' image_environment=()
            new_root "$image_root"
            ;;
        ARG) [ "$rest" = DEBIAN=12 ] ;;
        WORKDIR) image_folder=$rest && mkdir -p "$work/$image_root$rest" ;;
        COPY) copy_into_stage "$context" "${words[@]}" ;;
        RUN)
            [ -z "$image_user" ]
            inside "$image_root" env -C "$image_folder" "${image_environment[@]}" sh -c "$rest"
            ;;
        ENV) image_environment+=("${words[@]}") ;;
        USER) image_user=$rest ;;
        HEALTHCHECK) image_health_check=${rest#* CMD } ;;
        ENTRYPOINT) read -ra image_entry <<<"${rest//[\[\]\",]/ }" ;;
        VOLUME) [ "$rest" = /var/lib/stackyard ] ;;
        EXPOSE | '#'* | '') ;;
        *) echo "Cannot follow the instruction $instruction" >&2 && return 1 ;;
        esac
    done 3< <(sed -e ':join' -e '/\\$/ { N; s/\\\n//; b join }' "$context/docker/Dockerfile")
}
