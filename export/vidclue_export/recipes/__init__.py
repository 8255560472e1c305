"""One module for each family of models, with `convert(job)`. Only these need torch."""
