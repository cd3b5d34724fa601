"""Documents → batches of terms → counts, and the ledger of what was counted."""
