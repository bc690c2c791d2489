"""Reading and writing every file that evalhub takes or gives. No Django here."""
