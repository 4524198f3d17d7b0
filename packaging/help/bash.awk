# Writes the completion for bash. Where it offers no words, bash falls back on file names.

function print_case(pattern, c, more_words,    o, flags) {
    print "    " pattern ")"
    print "        case $previous in"
    for (o = 1; o <= options[c]; o++) {
        flags = flags " --" option[c, o]
        if (value[c, o] == "") continue
        printf "        %s--%s) %s ;;\n", letter[c, o] == "" ? "" : "-" letter[c, o] " | ", option[c, o],
            takes_path(c SUBSEP o) ? "return" : "words=" quoted(choices[c, o]) " paths="
    }
    print "        *) [[ $word == -* ]] && words=" quoted(trim(flags)) " || words=" quoted(more_words) " ;;"
    print "        esac ;;"
}

END {
    print "_" program "() {"
    print "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words= paths=yes"
    print "    # bash splits --name=value at the equals sign."
    print "    [[ $word == = ]] && word="
    print "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}"
    print "    case \" ${COMP_WORDS[*]:1:COMP_CWORD-1} \" in"
    for (c = 1; c <= commands; c++) {
        if (has_command_options) print_case(quoted(" " name[c] " ") "*", c, "")
        else print_case("*" quoted(" " name[c] " ") "*", 0, "")
    }
    for (c = 1; c <= commands; c++) {
        group = opens_group(c)
        if (group != "") print "    " quoted(" " group " ") ") words=" quoted(words_after(group " ")) " ;;"
    }
    print_case("*", 0, words_after(""))
    print "    esac"
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")"
    print "    [[ $paths && ! $words ]] || compopt +o default 2>/dev/null"
    print "}"
    print "complete -o default -F _" program " " program
}
