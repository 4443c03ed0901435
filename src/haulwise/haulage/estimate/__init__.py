"""What dispatchers work out from the picture and share: trips, queues, prices and features."""
