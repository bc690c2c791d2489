"""What is measured: eval sets, runs, ratings and jobs, over plain libraries."""
