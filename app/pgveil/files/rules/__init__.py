"""Files of patterns and rules, as miners write them or as people list them."""
