"""FASTA and FASTQ files, and DNA packed at two bits a base."""
