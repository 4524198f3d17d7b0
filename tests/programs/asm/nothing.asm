; expect count: 0
