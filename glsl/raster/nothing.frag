// For draws that leave only depth, or only transform feedback.
void main() {}
