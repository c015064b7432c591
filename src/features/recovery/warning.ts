/** An ask's message begins with this. The console shows it in a place of its own. */
export const RESTORED_WARNING =
  "This deployment was restored from a backup, so this call may have been made already.";
