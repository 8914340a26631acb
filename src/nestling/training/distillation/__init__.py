"""Knowledge distillation and self-training: a teacher's trees become a student's examples."""
