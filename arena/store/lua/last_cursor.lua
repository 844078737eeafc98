return last_cursor(KEYS[1])
