"""From the patterns as a job names them to the policy, in the source's own spellings."""
