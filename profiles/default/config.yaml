# szfuse decides what is stale from keys, locks the project itself and writes by atomic rename.
# So a killed run resumes with the same command, and needs no --unlock.
nolock: true
ignore-incomplete: true
drop-metadata: true
rerun-triggers: [mtime]
scheduler: greedy
