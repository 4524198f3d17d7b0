# Reads what `collect` prints, for the other scripts here to write out. Command 0 is the program.
#
#   commands, name[c], operands[c], summary[c], options[c]
#   letter[c, o], option[c, o], value[c, o], help[c, o], choices[c, o]

function trim(text) {
    sub(/^ +/, "", text)
    sub(/ +$/, "", text)
    return text
}

# Removes what matches from the start of the line, and returns it.
function take(pattern,    taken) {
    if (!match($0, pattern)) return ""
    taken = substr($0, 1, RLENGTH)
    $0 = substr($0, RLENGTH + 1)
    return trim(taken)
}

function command_named(text,    c) {
    for (c = 1; c <= commands; c++) if (name[c] == text) return c
    name[++commands] = text
    return commands
}

function add_option(long_name) {
    last = current SUBSEP (++options[current])
    option[last] = long_name
}

function describe_option(text) {
    help[last] = text
    if (match(text, /: [a-z_-]+(, [a-z_-]+)* or [a-z_-]+$/)) {
        choices[last] = substr(text, RSTART + 2)
        gsub(/,| or/, "", choices[last])
    }
}

function takes_path(key) {
    return value[key] ~ /FILE|DIR|FOLDER|PATH/
}

# The text in single quotes, for a shell.
function quoted(text) {
    gsub(/'/, "'\"'\"'", text)
    return "'" text "'"
}

# The words that can follow `words`, which is empty or the first half of a command such as
# "problem init".
function words_after(words,    c, parts, found) {
    found = " "
    for (c = 1; c <= commands; c++) {
        if (index(name[c], words) != 1) continue
        split(substr(name[c], length(words) + 1), parts, " ")
        if (!index(found, " " parts[1] " ")) found = found parts[1] " "
    }
    return trim(found)
}

# The first word of command c, if it has two and no earlier command starts with that one.
function opens_group(c,    group, earlier) {
    group = substr(name[c], 1, index(name[c], " "))
    for (earlier = 1; earlier < c; earlier++) if (index(name[earlier], group) == 1) return ""
    return trim(group)
}

BEGIN { current = 0 }

NR == 1 { next }

/^usage: / {
    take("^usage: [a-z]+")
    current = command_named(take("^( [a-z][a-z-]*)+"))
    sub(/\[OPTION\.\.\.\]/, "")
    operands[current] = trim($0)
    has_command_options = 1
    next
}

/^  -., --|^ +--/ {
    short = substr(take("^  -.,"), 2, 1)
    add_option(substr(take("^ +--[a-z0-9-]+"), 3))
    letter[last] = short
    value[last] = take("^ [A-Z][^ ]*")
    describe_option(trim($0))
    next
}

current == 0 && /^  [a-z]/ {
    last = ""
    listed = command_named(take("^  [a-z][a-z-]*( [a-z][a-z-]*)?"))
    if ($0 ~ /^[ A-Z.]*$/) operands[listed] = trim($0)
    else summary[listed] = trim($0)
    next
}

# The server's help has each explanation on a line of its own.
/^      / {
    if (last != "") describe_option(trim($0))
    else summary[listed] = trim($0)
}

END {
    current = 0
    if (!options[0]) {
        add_option("help")
        add_option("version")
    }
    for (o = 1; o <= options[0]; o++) {
        if (option[0, o] == "help") help[0, o] = "show the help"
        if (option[0, o] == "version") help[0, o] = "show the version"
    }
}
