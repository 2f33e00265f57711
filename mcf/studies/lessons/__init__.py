"""The classroom lessons: small studies on simulated patients, where the truth is known."""
