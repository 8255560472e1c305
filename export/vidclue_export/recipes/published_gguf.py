"""A VLM whose makers publish GGUF files of it. The options `decoder` and `mmproj` name the two."""

import shutil

from vidclue.engines.llama.loading import DECODER, MMPROJ
from vidclue_export.job import Job


def convert(job: Job) -> None:
    job.step("copying the files")
    for option, file in (("decoder", DECODER), ("mmproj", MMPROJ)):
        shutil.copyfile(job.source / str(job.manifest.options[option]), job.folder / file)
