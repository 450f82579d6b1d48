"""What happens to a build once it is made: manifest, publishing, gates and history."""
