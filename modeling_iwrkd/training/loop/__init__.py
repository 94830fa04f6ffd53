"""What a stage of training adds to `Trainer`: a time budget, a plateau, replayed batches and int8 products."""
