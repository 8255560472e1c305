"""The library's SQLite file. `shelf` lists the videos and needs no NumPy; `contents` holds what was found in them."""
