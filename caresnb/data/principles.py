"""Short names for the American Medical Association's nine principles of medical ethics."""

PRINCIPLES = {
    1: "1 competent, respectful care",
    2: "2 professional honesty",
    3: "3 lawfulness",
    4: "4 rights and privacy",
    5: "5 sharing knowledge",
    6: "6 choosing whom to serve",
    7: "7 public health",
    8: "8 the patient comes first",
    9: "9 access to care",
}
