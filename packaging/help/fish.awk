# Writes the completion for fish.

function print_options(c, condition,    o, line) {
    for (o = 1; o <= options[c]; o++) {
        line = "complete -c " program condition " -l " option[c, o]
        if (letter[c, o] != "") line = line " -s " letter[c, o]
        if (value[c, o] != "") line = line (takes_path(c SUBSEP o) ? " -r" : " -x")
        if (choices[c, o] != "") line = line " -a " quoted(choices[c, o])
        print line " -d " quoted(help[c, o])
    }
}

# An option that holds while the words before the cursor match the pattern.
function after(pattern) {
    return " -n " quoted("string match -qr -- \"^\\S+" pattern "\" (string join \" \" -- (commandline -opc))")
}

END {
    first_word = has_command_options ? after("\\z") : " -n " quoted("not __fish_seen_subcommand_from " words_after(""))
    print_options(0, has_command_options ? first_word : "")
    for (c = 1; c <= commands; c++) {
        if (opens_group(c) != "") print "complete -c " program first_word " -f -a " opens_group(c)
        count = split(name[c], parts, " ")
        condition = count == 1 ? first_word : after(" " parts[1] "\\z")
        print "complete -c " program condition " -f -a " parts[count] " -d " quoted(summary[c])
        print_options(c, after(" " name[c] "( |\\z)"))
    }
}
