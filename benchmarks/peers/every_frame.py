"""Decode every frame of a video on all cores, and do nothing with them.

python every_frame.py VIDEO
"""

import sys

import av

if __name__ == "__main__":
    with av.open(sys.argv[1]) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        print(sum(1 for _ in container.decode(stream)))
