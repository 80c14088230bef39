"""Reading a reply by rule: the option, short answer, reason or confidence that it gives."""
