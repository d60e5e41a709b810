"""The CRAB benchmark: mining, curating, exporting and scoring triplets of submitted code, comment and revised code."""
