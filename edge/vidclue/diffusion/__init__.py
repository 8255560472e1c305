"""VideoDetective's mathematics: the affinity graph, the belief field and Graph-NMS."""
