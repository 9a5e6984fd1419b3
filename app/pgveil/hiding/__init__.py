"""From the sensitive transactions to victims. No database."""
