# Writes the manual page: the template, with the commands and options put in.

function roff(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\-", text)
    return (text ~ /^[.']/ ? "\\&" : "") text
}

function print_options(c,    o, tag) {
    for (o = 1; o <= options[c]; o++) {
        if (c > 0 && option[c, o] == "help") continue
        tag = "\\fB" roff("--" option[c, o]) "\\fR"
        if (letter[c, o] != "") tag = "\\fB\\-" letter[c, o] "\\fR, " tag
        if (value[c, o] != "") tag = tag " \\fI" roff(value[c, o]) "\\fR"
        print ".TP\n" tag "\n" roff(help[c, o])
    }
}

function print_commands(    c) {
    for (c = 1; c <= commands; c++) {
        print ".SS " roff(trim(name[c] " " operands[c]))
        print roff(toupper(substr(summary[c], 1, 1)) substr(summary[c], 2)) "."
        print_options(c)
    }
}

END {
    while ((getline line <template) > 0) {
        sub(/@VERSION@/, version, line)
        if (line == "@COMMANDS@") print_commands()
        else if (line == "@OPTIONS@") print_options(0)
        else print line
    }
}
