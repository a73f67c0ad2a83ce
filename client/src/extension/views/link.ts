import { Position } from 'vscode';

/**
 * Where a link into a view points. The line that it means is not known until the view is made, so it names a position
 * that no command jumps to, and the view moves the cursor on from there.
 */
export const VIEW_LINK_POSITION = new Position(0, 1);
