"""One module for each family of models, with `measure(model, sessions)`.

Each runs the real engine on the samples that the recipe stored, and compares it with the original's stored outputs.
None needs torch, so `vidclue tune` repeats them on the machine where the models run.
"""
