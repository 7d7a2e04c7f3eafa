int host_answer() { return 42; }
