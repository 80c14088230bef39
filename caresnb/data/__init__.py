"""Items from the starter set, public benchmarks and users' own files."""
