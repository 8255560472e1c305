import sys

from vidclue.catalog import known_manifests
from vidclue_export.pipeline import export_model

for name in sys.argv[1:]:
    print(export_model(known_manifests()[name], print, force=True).card.measurements)
