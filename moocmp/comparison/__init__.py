"""The protocol that turns runs into verdicts."""
