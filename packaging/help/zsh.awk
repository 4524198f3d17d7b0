# Writes the completion for zsh.

function action(key) {
    if (choices[key] != "") return "(" choices[key] ")"
    return takes_path(key) ? "_files" : " "
}

function print_arguments(c, operand_specifications,    o, rest) {
    print "    _arguments -S \\"
    for (o = 1; o <= options[c]; o++) {
        rest = help[c, o]
        gsub(/[][]/, "\\\\&", rest)
        rest = "[" rest "]" (value[c, o] == "" ? "" : ":" value[c, o] ":" action(c SUBSEP o))
        print "        " quoted("--" option[c, o] (value[c, o] == "" ? "" : "=") rest) " \\"
        if (letter[c, o] != "") print "        " quoted("-" letter[c, o] rest) " \\"
    }
    print "        " operand_specifications
}

function print_branch(words, c, operand_specifications,    count, parts) {
    count = split(words, parts, " ")
    print "if [[ \"${words[2,CURRENT-1]} \" == " quoted(words " ") "* ]]; then"
    print "    shift " count " words"
    print "    (( CURRENT -= " count " ))"
    print_arguments(c, operand_specifications)
    print "    return"
    print "fi"
}

END {
    print "#compdef " program
    for (c = 1; has_command_options && c <= commands; c++) print_branch(name[c], c, "'*:file:_files'")
    for (c = 1; c <= commands; c++) {
        group = opens_group(c)
        if (group != "") print_branch(group, -1, quoted("1:command:(" words_after(group " ") ")"))
    }
    print_arguments(0, quoted("1:command:(" words_after("") ")") " '*:file:_files'")
}
