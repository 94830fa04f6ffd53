"""The baselines and ablations of the IWR-KD paper that need code of their own."""
