"""Views of the results: the HTML report, a Doc in a notebook, a text in the terminal."""
