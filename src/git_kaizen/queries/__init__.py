"""One function for each question, giving a complete value. Commands and the API call these."""
