"""What only some replies are checked for, such as claims, warnings and leaks."""
