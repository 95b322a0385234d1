# Model-written statements, one a line, for the table {t} of the task named above them. benchmarks/db.py runs them.
-- std-1
SELECT Tournament FROM {t} WHERE 'W' IN (`2005`,`2006`,`2007`,`2008`,`2009`,`2010`,`2011`,`2012`,`2013`)
SELECT Tournament, (`2009`='F')+(`2010`='F')+(`2011`='F')+(`2012`='F') AS finals FROM {t} ORDER BY finals DESC, Tournament LIMIT 3
SELECT Tournament, `Win %` FROM {t} WHERE `Win %` REGEXP '^[0-9.]+$' ORDER BY `Win %`*1 DESC LIMIT 1;
SELECT 2005, 2006 FROM {t} WHERE Tournament LIKE '%Open%'
SELECT Win % FROM {t}
SELECT '2010' y, `2010` r FROM {t} WHERE Tournament='Davis Cup' UNION ALL SELECT '2011', `2011` FROM {t} WHERE Tournament='Davis Cup'
SELECT HEX(`2005`), LENGTH(`2005`), CHAR_LENGTH(`2005`) FROM {t} WHERE Tournament='davis cup'
SELECT * FROM Tournament Results LIMIT 5
SELECT * FROM "Tournament Results" LIMIT 5
SELECT * FROM [Tournament Results]
SELECT * FROM Tournament_Results
SELECT Tournament, FIELD('W', `2011`, `2012`, `2013`) FROM {t}
SELECT ROUND(AVG(NULLIF(`Win %`+0,0)),2) FROM {t}
SELECT t.`2013`, COUNT(1) c FROM {t} AS t GROUP BY 1 HAVING c > 1 ORDER BY 2 DESC, 1
SHOW COLUMNS FROM {t} LIKE '20%'
SHOW FULL COLUMNS FROM {t}
SHOW CREATE TABLE {t}
DESC {t};
SHOW TABLES LIKE '%Results%'
SHOW INDEX FROM {t}
SELECT COLUMN_NAME, DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = 'Tournament Results' ORDER BY ORDINAL_POSITION
SELECT GROUP_CONCAT(CONCAT('`',column_name,'`') ORDER BY ordinal_position) FROM information_schema.columns WHERE table_schema=DATABASE()
SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type='BASE TABLE'
SELECT column_name, HEX(column_name), is_nullable, column_default, column_type FROM information_schema.columns WHERE table_name LIKE 'Tournament%' ORDER BY ordinal_position LIMIT 3
PRAGMA table_info(`Tournament Results`)
SELECT name FROM sqlite_master WHERE type='table'
-- std-13
SELECT Year, CAST(SUBSTRING_INDEX(SUBSTRING_INDEX(`Premiers Score`,'(',-1),')',1) AS SIGNED) - CAST(SUBSTRING_INDEX(SUBSTRING_INDEX(`Runners Up Score`,'(',-1),')',1) AS SIGNED) AS margin FROM {t} ORDER BY margin DESC, Year LIMIT 3
SELECT Year, CAST(REGEXP_SUBSTR(`Runners Up Score`,'(?<=\\()[0-9]+') AS UNSIGNED) - CAST(REGEXP_SUBSTR(`Premiers Score`,'(?<=\\()[0-9]+') AS UNSIGNED) FROM {t}
SELECT REGEXP_REPLACE(`Premiers Score`, '^.*\\((\\d+)\\)$', '$1') FROM {t}
SELECT REGEXP_REPLACE(`Premiers Score`, '^.*\\((\\d+)\\)$', '\\1') FROM {t} LIMIT 3
SELECT REGEXP_SUBSTR(`Premiers Score`, '[0-9]+', 1, 3) FROM {t}
SELECT REGEXP_SUBSTR(`Premiers Score`, '\\(([0-9]+)\\)', 1, 1, 'c', 1) FROM {t}
SELECT REGEXP_SUBSTR(`Premiers Score`, '\(([0-9]+)\)') FROM {t} LIMIT 4
SELECT team, COUNT(*) n FROM (SELECT Premiers team FROM {t} UNION ALL SELECT `Runners Up` FROM {t}) x GROUP BY team ORDER BY n DESC, team
SELECT team, COUNT(*) FROM (SELECT Premiers team FROM {t} UNION ALL SELECT `Runners Up` FROM {t}) GROUP BY team
WITH s AS (SELECT Premiers, ROW_NUMBER() OVER (ORDER BY Year) - ROW_NUMBER() OVER (PARTITION BY Premiers ORDER BY Year) g FROM {t}) SELECT Premiers, COUNT(*) streak FROM s GROUP BY Premiers, g ORDER BY streak DESC, Premiers LIMIT 2
SELECT a.Year, a.Premiers FROM {t} a JOIN {t} b ON a.Year = b.Year + 1 AND a.Premiers = b.Premiers ORDER BY a.Year
SELECT Premiers FROM {t} INTERSECT SELECT `Runners Up` FROM {t}
SELECT DISTINCT `Runners Up` FROM {t} EXCEPT SELECT Premiers FROM {t}
SELECT Premiers, MIN(Year), MAX(Year), MAX(Year)-MIN(Year) span FROM {t} GROUP BY Premiers
SELECT Premiers, COUNT(*) FROM {t} GROUP BY Premiers HAVING COUNT(*) >= ALL (SELECT COUNT(*) FROM {t} GROUP BY Premiers)
SELECT Premiers, MAX(COUNT(*)) FROM {t} GROUP BY Premiers
SELECT MID(`Premiers Score`, INSTR(`Premiers Score`,'(')+1, INSTR(`Premiers Score`,')')-INSTR(`Premiers Score`,'(')-1) FROM {t}
SELECT * FROM {t} WHERE Premiers IN (SELECT Premiers FROM {t} ORDER BY Year LIMIT 1)
SELECT Year, Premiers, @run := IF(@prev = Premiers, @run + 1, 1) AS run, @prev := Premiers FROM {t}, (SELECT @run := 0, @prev := '') init
-- std-32
SELECT `US air date`, STR_TO_DATE(`US air date`, '%W, %M %d, %Y') FROM {t} LIMIT 5
SELECT MONTHNAME(STR_TO_DATE(`US air date`, '%W, %M %e, %Y')) m, ROUND(AVG(`Viewers (millions)`),2) FROM {t} GROUP BY m
SELECT DATEDIFF(MAX(STR_TO_DATE(`US air date`, '%W, %M %e, %Y')), MIN(STR_TO_DATE(`US air date`, '%W, %M %e, %Y'))) FROM {t}
SELECT `Episode #`, CAST(`Viewers (millions)` AS DECIMAL(5,2)) - LAG(CAST(`Viewers (millions)` AS DECIMAL(5,2))) OVER (ORDER BY `Episode #`+0) d FROM {t} ORDER BY d, 1 LIMIT 4
SELECT AVG(CAST(Rating AS DECIMAL(4,1))), SUM(CAST(Share AS UNSIGNED)), AVG(CAST(Share AS UNSIGNED)) FROM {t}
SELECT SUM(`Viewers (millions)`), AVG(`Viewers (millions)`) FROM {t}
SELECT Episode # FROM {t}
SELECT `Rating/Share (18-49)` FROM {t}
SELECT STDDEV(Rating), VARIANCE(Share), STDDEV_SAMP(Rating+0) FROM {t}
SELECT AVG(v) FROM (SELECT Rating+0 v, ROW_NUMBER() OVER (ORDER BY Rating+0) rn, COUNT(*) OVER () n FROM {t}) z WHERE rn IN (FLOOR((n+1)/2), CEIL((n+1)/2))
SELECT MEDIAN(Rating) FROM {t}
SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY Rating) FROM {t}
SELECT Rating::float FROM {t}
SELECT CAST(Rating AS INT) FROM {t}
SELECT CAST(Rating AS NUMERIC) FROM {t}
SELECT CAST(Rating AS REAL), CAST(Rating AS DECIMAL), CAST(Rating AS FLOAT) FROM {t} LIMIT 4
SELECT `Episode #`, AVG(Rating) OVER (ORDER BY CAST(`Episode #` AS UNSIGNED) ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) FROM {t} LIMIT 6
SELECT TOP 1 * FROM {t} ORDER BY Rating DESC
SELECT Rating FROM {t} ORDER BY Rating DESC FETCH FIRST 1 ROWS ONLY
SELECT COUNT(*) FILTER (WHERE Rating > 3) FROM {t}
SELECT SUM(Rating > 3), SUM(Rating > 3)/COUNT(*)*100, AVG(Rating > 3) FROM {t}
SELECT DATE_FORMAT(STR_TO_DATE(SUBSTRING(`US air date`, LOCATE(',', `US air date`)+2), '%M %d, %Y'), '%Y-%m') ym, COUNT(*) FROM {t} GROUP BY ym ORDER BY ym
SELECT FORMAT(SUM(`Viewers (millions)`)*1000000, 0), TRUNCATE(AVG(Rating),1) FROM {t}
-- std-46
SELECT COUNT(*) FROM {t} WHERE LENGTH(Score) - LENGTH(REPLACE(Score, ',', '')) = 2
SELECT Winner, Surface, COUNT(*) FROM {t} GROUP BY Winner, Surface WITH ROLLUP
SELECT IF(GROUPING(Surface),'All',Surface), COUNT(*) FROM {t} GROUP BY Surface WITH ROLLUP
SELECT Round, COUNT(*) FROM {t} GROUP BY Round ORDER BY FIELD(Round,'F','SF','QF','4R','3R'), Round
SELECT Score FROM {t} WHERE Score LIKE '%6-3%'
SELECT Score FROM {t} WHERE Score RLIKE '7[–-]6'
SELECT ROW_NUMBER() OVER () AS rn, t.* FROM {t} t LIMIT 4
SELECT ROW_NUMBER() OVER () AS rn, * FROM {t}
SELECT *, ROW_NUMBER() OVER (ORDER BY (SELECT NULL)) rn FROM {t} LIMIT 3 OFFSET 10
SELECT @r := @r + 1 AS rn, Tournament FROM {t}, (SELECT @r := 0) r
SELECT Tournament FROM (SELECT Tournament, LAG(Tournament) OVER () p FROM {t}) q WHERE p = 'Miami'
SELECT Tournament FROM {t} WHERE ROW_NUMBER() OVER (ORDER BY Year) = 1
SELECT Tournament FROM {t} QUALIFY ROW_NUMBER() OVER (ORDER BY Year) = 1
SELECT rowid, Tournament FROM {t}
SELECT JSON_ARRAYAGG(Tournament) FROM {t} WHERE Surface='Clay'
SELECT JSON_OBJECT('year', Year, 'winner', Winner) FROM {t} LIMIT 2
SELECT STRING_AGG(Tournament, ', ') FROM {t}
SELECT GROUP_CONCAT(DISTINCT Tournament ORDER BY Tournament DESC SEPARATOR ' | ') FROM {t}
SELECT Winner, GROUP_CONCAT(Year, ':', Round) FROM {t} GROUP BY Winner
SELECT COUNT(DISTINCT Year, Surface), COUNT(DISTINCT CASE WHEN Surface='hard' THEN Year END) FROM {t}
SELECT Winner || ' ' || Year FROM {t} LIMIT 2
SELECT Winner FROM {t} WHERE Winner ILIKE '%ivan%'
SELECT Winner FROM {t} WHERE Winner COLLATE utf8mb4_bin = 'Jankovic'
SELECT DISTINCT Winner FROM {t} WHERE Winner LIKE BINARY 'Iva%'
SELECT DISTINCT Winner FROM {t} WHERE Winner COLLATE utf8mb4_general_ci LIKE '%jankovic%'
SELECT DISTINCT Winner FROM {t} ORDER BY Year
-- std-59
SELECT Athlete FROM {t} WHERE Rank = 5
SELECT r.Rank, Athlete FROM {t} r WHERE r.Rank BETWEEN 4 AND 6
SELECT Athlete, TIME_TO_SEC(Time) FROM {t} WHERE Time <> '' ORDER BY 2, 1 LIMIT 5
SELECT TIMEDIFF((SELECT Time FROM {t} WHERE `Rank`='29'), (SELECT Time FROM {t} WHERE Athlete='Valeriy Borchin'))
SELECT SEC_TO_TIME(AVG(TIME_TO_SEC(Time))) FROM {t} WHERE Nationality='Russia' AND Time LIKE '%:%'
SELECT COUNT(*) FROM {t} WHERE CAST(Time AS TIME) < '01:22:00'
SELECT COUNT(*) FROM {t} WHERE STR_TO_DATE(Time,'%H:%i:%s') <= STR_TO_DATE('1:25:00','%H:%i:%s')
SELECT Athlete, SUBTIME(Time,'1:19:56') FROM {t} LIMIT 4
SELECT TIME(Time), MINUTE(Time), TIME_FORMAT(Time,'%H:%i') FROM {t} LIMIT 3
SELECT Nationality, RANK() OVER (ORDER BY COUNT(*) DESC) rank FROM {t} GROUP BY Nationality
SELECT Nationality FROM (SELECT Nationality, DENSE_RANK() OVER (ORDER BY COUNT(*) DESC) rk FROM {t} GROUP BY Nationality) a WHERE rk = 1 ORDER BY 1
SELECT Athlete FROM {t} WHERE `Rank` = (SELECT `Rank` + 1 FROM {t} WHERE Athlete = 'Nazar Kovalenko')
SELECT Athlete FROM {t} WHERE `Rank` = (SELECT `Rank` FROM {t} WHERE Nationality = 'Russia')
SELECT COALESCE(NULLIF(Notes,''),'none') n, COUNT(*) FROM {t} GROUP BY n
SELECT Athlete FROM {t} ORDER BY `Rank`='' , `Rank`+0 DESC LIMIT 1
SELECT Athlete FROM {t} ORDER BY Time DESC NULLS LAST
SELECT SUBSTRING_INDEX(Athlete,' ',-1) FROM {t} WHERE LEFT(Athlete,1) = 'a' ORDER BY 1
SELECT Athlete FROM {t} WHERE SOUNDEX(Athlete) = SOUNDEX('Valery Borchin')
SELECT Athlete FROM {t} WHERE Athlete REGEXP '[^ -~]'
SELECT Athlete FROM {t} WHERE Athlete <> CONVERT(Athlete USING ascii)
SELECT Nationality, Athlete, MIN(Time) FROM {t} GROUP BY Nationality
SELECT Nationality, ANY_VALUE(Athlete), COUNT(*) FROM {t} GROUP BY Nationality HAVING COUNT(*) = 3 ORDER BY 1
SELECT Athlete, MIN(Time) FROM {t}
SELECT COUNT(*) FROM {t} WHERE COUNT(*) > 1
SELECT Athlete, NTILE(4) OVER w, PERCENT_RANK() OVER w FROM {t} WHERE `Rank` > 0 WINDOW w AS (ORDER BY `Rank`+0) LIMIT 5
-- std-74
SELECT COUNT(*) FROM {t} WHERE Defensive = 'Pat O''Toole' OR Defensive = "Pat O'Toole" OR Defensive = 'Pat O\'Toole'
SELECT COUNT(*) FROM {t} WHERE Defensive = 'Pat O'Toole'
SELECT Month, Week FROM {t} WHERE Overall = Offensive AND Month NOT IN ('January') ORDER BY Week+0
SELECT p, COUNT(*) FROM {t}, LATERAL (SELECT Overall p UNION ALL SELECT Rookie) u GROUP BY p ORDER BY 2 DESC, 1 LIMIT 3
SELECT Month, COUNT(DISTINCT Rookie) FROM {t} GROUP BY Month ORDER BY MONTH(STR_TO_DATE(CONCAT(Month,' 1 2010'),'%M %d %Y'))
SELECT DISTINCT Month, MONTH(STR_TO_DATE(Month,'%M')) FROM {t}
SELECT Week FROM {t} WHERE (Overall, Offensive) = ('Josh Sanderson','Josh Sanderson')
SELECT Week FROM {t} WHERE (Month, Week) IN (SELECT Month, MAX(Week+0) FROM {t} GROUP BY Month)
SELECT Rookie FROM {t} a WHERE NOT EXISTS (SELECT 1 FROM {t} b WHERE b.Overall = a.Rookie) GROUP BY Rookie ORDER BY Rookie
SELECT FIRST_VALUE(Rookie) OVER (PARTITION BY Month ORDER BY Week+0, Rookie) FROM {t} ORDER BY Week+0, Month LIMIT 8
SELECT * FROM {t} a FULL OUTER JOIN {t} b ON a.Week=b.Week
SELECT Week FROM {t} a JOIN {t} b ON a.Rookie = b.Overall
SELECT COUNT(*) FROM {t} a JOIN {t} b USING (Month, Rookie)
SELECT COUNT(*) FROM Lacrosse_Stats
SELECT COUNT (*) FROM {t}
SELECT COUNT(*) AS 'number of weeks' FROM {t} WHERE CONCAT_WS('|',Overall,Offensive,Defensive,Transition,Rookie) LIKE '%rabil%'
TABLE {t} LIMIT 2
EXPLAIN {t}
EXPLAIN SELECT * FROM {t} WHERE Week = 1
-- std-89
SELECT `Name of the Train`, TIMESTAMPDIFF(MINUTE, STR_TO_DATE(Arrival,'%H:%i'), STR_TO_DATE(Departure,'%H:%i')) m FROM {t} ORDER BY m DESC, 1 LIMIT 3
SELECT `Train No.`, (TIME_TO_SEC(Departure)-TIME_TO_SEC(Arrival))/60 FROM {t} LIMIT 6
SELECT `Train No.`, TIMEDIFF(Departure, Arrival) FROM {t} LIMIT 4
SELECT COUNT(*) FROM {t} WHERE TIME(Arrival) BETWEEN '06:00:00' AND '12:00:00'
SELECT HOUR(Arrival) h, COUNT(*) FROM {t} GROUP BY h ORDER BY 2 DESC, h LIMIT 3
SELECT ADDTIME(Arrival,'00:30') FROM {t} LIMIT 3
SELECT `Train No.` FROM {t} WHERE FIND_IN_SET('W', Day) > 0
SELECT `Train No.` FROM {t} WHERE `Name of the Train` LIKE '%\_%'
SELECT `Train No.` FROM {t} WHERE `Name of the Train` LIKE '%!_%' ESCAPE '!'
SELECT Train No. FROM {t}
SELECT TRIM(TRAILING '.' FROM `Sr. No.`) + 0, CAST(`Sr. No.` AS UNSIGNED) FROM {t} LIMIT 3
WITH RECURSIVE s(d, rest) AS (SELECT SUBSTRING_INDEX(Day,',',1), IF(LOCATE(',',Day), SUBSTRING(Day, LOCATE(',',Day)+1), NULL) FROM {t} UNION ALL SELECT SUBSTRING_INDEX(rest,',',1), IF(LOCATE(',',rest), SUBSTRING(rest, LOCATE(',',rest)+1), NULL) FROM s WHERE rest IS NOT NULL) SELECT d, COUNT(*) FROM s GROUP BY d ORDER BY 2 DESC, 1
SELECT j.d, COUNT(*) FROM {t}, JSON_TABLE(CONCAT('["', REPLACE(Day, ',', '","'), '"]'), '$[*]' COLUMNS (d VARCHAR(20) PATH '$')) j GROUP BY j.d
SELECT `Train No.` FROM {t} WHERE `Name of the Train` REGEXP '\\bSF\\b'
SELECT `Train No.` FROM {t} WHERE `Name of the Train` REGEXP '[[:<:]]SF[[:>:]]'
SELECT `Train No.` FROM {t} WHERE REGEXP_LIKE(`Name of the Train`, 'express$', 'c')
SELECT `Train No.` % 2 odd, COUNT(*), MOD(MAX(`Train No.`), 7), MAX(`Train No.`) DIV 100 FROM {t} GROUP BY odd
SELECT SPLIT_PART(Day, ',', 1) FROM {t}
SELECT LEN(Day), CHARINDEX(',', Day) FROM {t}
-- std-102
INSERT INTO {t} (Team, City, Arena, Address) VALUES ('Minsk Tigers', 'Minsk', 'Victory Arena', 'Minsk , Kalinovskogo str. , 111');
INSERT INTO {t} SET Team='A', City='Brest'
INSERT INTO {t} VALUES ('A','B','C')
INSERT INTO {t} (Team, Town) VALUES ('A','B')
INSERT INTO {t} (Team, City, Arena, Address) SELECT 'New', City, Arena, Address FROM {t} WHERE Team='Vityaz Minsk'
INSERT INTO {t} (Team, City) SELECT 'New', 'Pinsk' FROM DUAL WHERE NOT EXISTS (SELECT 1 FROM {t} WHERE Team='New')
INSERT INTO {t} (Team, City) SELECT * FROM (SELECT 'New' a, 'Pinsk' b) tmp WHERE NOT EXISTS (SELECT 1 FROM {t} WHERE Team='New') LIMIT 1
INSERT INTO {t} (Team, City) VALUES ('A','B') ON DUPLICATE KEY UPDATE City = VALUES(City)
INSERT IGNORE INTO {t} (Team, City) VALUES ('A',NULL), ('B',DEFAULT)
REPLACE INTO {t} VALUES ("A","B","C","D")
INSERT INTO {t} ('Team','City') VALUES ('A','B')
INSERT INTO {t} (Team, City) VALUES (`A`, `B`)
INSERT INTO {t} (Team) VALUES ('A') RETURNING *
INSERT INTO {t} (Team, City) VALUES ('A', (SELECT City FROM {t} LIMIT 1))
INSERT INTO {t} (Team) VALUES ('A'); SELECT * FROM {t} WHERE Team='A';
SELECT ROW_COUNT()
SELECT TRIM(SUBSTRING_INDEX(Address, ',', -1)), REVERSE(SUBSTRING_INDEX(REVERSE(Address),' ',1)) FROM {t} LIMIT 4
SELECT CONCAT('[',Address,']'), QUOTE(Team) FROM {t} WHERE POSITION(City IN Team) > 0 LIMIT 4
-- std-113
INSERT INTO {t} VALUES ('Papuan', 2.70, 1.10, 'Papua')
INSERT INTO {t} VALUES ('X', 1e3, -0.50, 007)
INSERT INTO {t} (`Ethnic group`, Percentage) SELECT 'Other', ROUND(100 - SUM(Percentage), 2) FROM {t}
INSERT INTO {t} (`Ethnic group`, Population ( million )) VALUES ('A', '1')
UPDATE {t} SET Percentage = Percentage + 0.1 WHERE `Ethnic group` = 'Sasak'
UPDATE {t} SET Percentage = CAST(Percentage AS DECIMAL(5,2)) * 1.05 WHERE `Ethnic group` = 'Javanese'
UPDATE {t} SET Percentage = FORMAT(Percentage * 2, 2) WHERE `Main regions` LIKE '%Java%'
UPDATE {t} SET `Main regions` = CONCAT(`Main regions`, ' , Bali') WHERE Percentage = 1.17
UPDATE {t} SET Percentage = (SELECT MAX(Percentage) FROM {t}) WHERE `Ethnic group`='Sasak'
UPDATE {t} SET Percentage = (SELECT m FROM (SELECT MAX(Percentage+0) m FROM {t}) x) WHERE `Ethnic group`='Sasak'
UPDATE {t} a JOIN (SELECT SUM(`Population ( million )`) s FROM {t}) b SET a.Percentage = ROUND(a.`Population ( million )`/b.s*100, 2)
SELECT `Ethnic group`, ROUND(100*Percentage/SUM(Percentage) OVER (), 1) FROM {t} LIMIT 5
SELECT `Ethnic group`, SUM(CAST(Percentage AS DECIMAL(6,2))) OVER (ORDER BY Percentage+0 DESC) cum FROM {t} ORDER BY cum, 1 LIMIT 5
SELECT `Population (million)` FROM {t}
SELECT EXP(AVG(LN(Percentage))), POWER(2,3), SQRT(MAX(Percentage+0)), ABS(MIN(Percentage)-1) FROM {t}
-- std-124
SELECT Award, SUM(Result='Won') w, SUM(Result='Nominated') n, CONCAT(ROUND(100*AVG(Result='Won')),'%') FROM {t} GROUP BY Award ORDER BY w DESC, Award LIMIT 5
SELECT Work, COUNT(IF(Result='won',1,NULL)) FROM {t} GROUP BY Work HAVING COUNT(*) > 1
SELECT FLOOR(Year/10)*10 decade, COUNT(*) FROM {t} GROUP BY decade
SELECT CONCAT(LEFT(Year,3),'0s') d, COUNT(*) FROM {t} GROUP BY LEFT(Year,3)
WITH RECURSIVE y AS (SELECT 2001 n UNION ALL SELECT n+1 FROM y WHERE n < 2013) SELECT n FROM y LEFT JOIN {t} a ON a.Year = y.n WHERE a.Year IS NULL ORDER BY n
SELECT Year FROM {t} GROUP BY Year ORDER BY COUNT(*) DESC, Year LIMIT 1,1
(SELECT Year, Work FROM {t} ORDER BY Year, Work LIMIT 1) UNION (SELECT Year, Work FROM {t} ORDER BY Year DESC, Work LIMIT 1)
SELECT Year FROM {t} ORDER BY Year LIMIT 1 UNION SELECT Year FROM {t} ORDER BY Year DESC LIMIT 1
SELECT Year, Work FROM {t} UNION SELECT Year FROM {t}
SELECT CASE WHEN EXISTS (SELECT * FROM {t} WHERE Work='Captivity' AND Result='Won') THEN 'yes' ELSE 'no' END
SELECT COUNT(*) n FROM {t} WHERE n > 1
SELECT Year y FROM {t} HAVING y > 2008
SELECT YEAR(Year), YEAR(STR_TO_DATE(Year,'%Y')), CAST(Year AS YEAR) FROM {t} LIMIT 2
SELECT strftime('%Y', Year) FROM {t}
SELECT * FROM {t} WHERE Year == 2001
SELECT Year, Award, FROM {t}
SELECT * FROM {t} WHERE MATCH(Category) AGAINST ('Horror')
SELECT Year /* first */ FROM {t} LIMIT 1 -- done
-- std-135
SELECT Venue FROM {t} WHERE Venue LIKE 'reduit%'
SELECT Venue FROM {t} WHERE Venue REGEXP 'reduit'
SELECT REPLACE(Venue,'e','E'), LOCATE('e',Venue), INSTR(Venue,'RED') FROM {t} LIMIT 2
SELECT MIN(Position+0), AVG(CAST(Position AS UNSIGNED)) FROM {t} WHERE Position REGEXP '^[0-9]+(st|nd|rd|th)'
UPDATE {t} SET Notes = 'medal' WHERE Position <= 3
UPDATE {t} SET Notes = 'medal' WHERE CAST(Position AS UNSIGNED) <= 3
UPDATE {t} SET Notes = NULL WHERE Notes IN ('', '-')
UPDATE {t} SET Event = REGEXP_REPLACE(Event, ' metres$', ' m')
UPDATE {t} SET Position = '1st' AND Notes = 'PB' WHERE Year = '2014'
UPDATE {t} SET Position = '1st', Notes = Position WHERE Year = 2014 LIMIT 1
DELETE FROM {t} ORDER BY Year DESC, Competition, Event LIMIT 1
DELETE FROM {t} WHERE Year = (SELECT MIN(Year) FROM {t})
DELETE a FROM {t} a JOIN {t} b ON a.Event = b.Event AND a.Year < b.Year
DELETE * FROM {t} WHERE Year='2001'
DELETE FROM {t} WHERE Notes <=> NULL OR TRIM(Notes) = ''
-- std-179
SELECT SUM(REPLACE(Votes, ',', '')), SUM(Votes), MAX(Votes) FROM {t}
SELECT Party FROM {t} ORDER BY CAST(REPLACE(Votes,',','') AS UNSIGNED INTEGER) DESC LIMIT 1 OFFSET 1
SELECT SUM(CAST(REPLACE(REPLACE(`+/–`,'–','-'),'+','') AS SIGNED)) FROM {t} WHERE `+/–` <> 'New'
SELECT CAST(REPLACE(Votes,',','') AS UNSIGNED)/NULLIF(CAST(Seats AS UNSIGNED),0) FROM {t} LIMIT 8
SELECT CAST(REPLACE(Votes,',','') AS DECIMAL(12,0))/Seats FROM {t} LIMIT 16
SELECT Party FROM {t} WHERE `%` > (SELECT AVG(`%`) FROM {t}) AND Seats > 0 LIMIT 4
SELECT Party FROM {t} ORDER BY ABS(`%` - 5), Party LIMIT 2
SELECT GREATEST(Seats, `%`), LEAST(Seats+0, 20), GREATEST(Seats, 20) FROM {t} LIMIT 4
UPDATE {t} SET Votes = FORMAT(REPLACE(Votes,',','') + 1000, 0) WHERE Party LIKE 'Serbo-%'
UPDATE {t} SET Votes = Votes + 1000 WHERE Party LIKE 'Serbo-%'
UPDATE {t} SET Seats = Seats + 1 WHERE Seats = '0' AND `+/–` = 'New'
INSERT INTO {t} VALUES ('New Party', 12,345, 0.33, 0, 'New')
INSERT INTO {t} (Party, Votes, %, Seats) VALUES ('A','1','1','1')
SELECT TO_NUMBER(Votes) FROM {t}
SELECT TRY_CAST(Votes AS SIGNED) FROM {t}
SELECT Party FROM {t} WHERE Party REGEXP '\\p{Lu}{3}' AND ASCII(`+/–`) > 127 LIMIT 2
SELECT ORD(`+/–`), HEX(LEFT(`+/–`,1)), REPLACE(`+/–`, CHAR(0xE28093 USING utf8mb4), '-') FROM {t} LIMIT 3
SELECT REPLACE(Party, UNHEX('C2A0'), ' ') FROM {t} LIMIT 2
SELECT REPLACE(Votes, CHAR(10), '') FROM {t} LIMIT 2
-- std-190
SELECT Artist FROM {t} WHERE STR_TO_DATE(`Release date`,'%d %M %Y') > '2008-01-01' ORDER BY STR_TO_DATE(`Release date`,'%d %M %Y'), Artist LIMIT 3
SELECT DAYNAME(d), QUARTER(d), WEEK(d), DAYOFYEAR(d), LAST_DAY(d), WEEKDAY(d) FROM (SELECT STR_TO_DATE(`Release date`,'%e %M %Y') d FROM {t}) x LIMIT 3
SELECT DATE_ADD(STR_TO_DATE(`Release date`,'%e %M %Y'), INTERVAL 1 MONTH), STR_TO_DATE(`Release date`,'%e %M %Y') - INTERVAL 7 DAY FROM {t} LIMIT 3
SELECT EXTRACT(YEAR FROM STR_TO_DATE(`Release date`,'%e %M %Y')) y, COUNT(*) FROM {t} GROUP BY y ORDER BY y
SELECT TIMESTAMPDIFF(MONTH, MIN(d), MAX(d)), TO_DAYS(MAX(d)) - TO_DAYS(MIN(d)), MAX(d) - MIN(d) FROM (SELECT STR_TO_DATE(`Release date`,'%e %M %Y') d FROM {t}) x
SELECT YEAR(`Release date`), CAST(`Release date` AS DATE) FROM {t} LIMIT 2
SELECT DATEDIFF(day, '2003-01-01', `Release date`) FROM {t}
SELECT UNIX_TIMESTAMP(STR_TO_DATE(`Release date`,'%e %M %Y')) DIV 86400 > 12000, YEARWEEK(STR_TO_DATE(`Release date`,'%e %M %Y')) FROM {t} LIMIT 2
SELECT Artist FROM {t} WHERE STR_TO_DATE(`Release date`,'%e %M %Y') BETWEEN DATE '2003-01-01' AND DATE('2003-12-31')
UPDATE {t} SET `Release date` = DATE_FORMAT(DATE_ADD(STR_TO_DATE(`Release date`,'%e %M %Y'), INTERVAL 7 DAY),'%e %M %Y') WHERE Artist='James Fox'
UPDATE {t} SET `Release date` = STR_TO_DATE(`Release date`,'%Y-%m-%d') WHERE Artist='James Fox'
INSERT INTO {t} (Artist, `Release date`) VALUES ('A', 2021-05-03)
SELECT Release date FROM {t}
SELECT TO_DATE(`Release date`, 'DD Month YYYY') FROM {t}
-- std-201
SELECT MAX(CAST(SUBSTRING_INDEX(Notes,' ',1) AS DECIMAL(4,2))) FROM {t} WHERE Year REGEXP '^[0-9]{4}$'
UPDATE {t} SET Position='1st' WHERE Year = 2008
UPDATE {t} SET Position='1st' WHERE Year = '2008' AND Competition LIKE 'Olympic%'
UPDATE {t} SET Notes = CASE WHEN Position='1st' THEN CONCAT(Notes,' *') ELSE Notes END
WITH m AS (SELECT MAX(Year) y FROM {t} WHERE Year LIKE '2%') UPDATE {t} t JOIN m ON t.Year=m.y SET t.Notes='last'
UPDATE {t} SET Notes='x' FROM {t} b WHERE b.Year='2008'
SET SQL_SAFE_UPDATES = 0
START TRANSACTION
COMMIT;
SHOW WARNINGS
SET @y = '2008'
SET SESSION group_concat_max_len = 100000
SELECT @@sql_mode
SET NAMES utf8mb4
-- std-223
SELECT `First game`, Played - Drawn - Lost AS won, CONCAT(FORMAT((Played-Drawn-Lost+Drawn/2)/Played*100,2),'%') FROM {t} LIMIT 6
SELECT AVG(CAST(TRIM(TRAILING '%' FROM Percentage) AS DECIMAL(5,2))) FROM {t}
UPDATE {t} SET Played = Played + 1, Percentage = CONCAT(ROUND((Played-Lost)/Played*100, 2), '%') WHERE `First game`=2006
UPDATE {t} SET Lost = 0 WHERE Percentage > 50
UPDATE {t} SET Percentage = 50.00% WHERE Played = 2
UPDATE {t} SET Percentage = Lost / Drawn
ALTER TABLE {t} ADD COLUMN Won INT
ALTER TABLE {t} MODIFY Played INT
ALTER TABLE {t} ADD COLUMN id INT AUTO_INCREMENT PRIMARY KEY
CREATE TEMPORARY TABLE tmp AS SELECT * FROM {t} WHERE Played > 2
CREATE VIEW v AS SELECT Played+0 p FROM {t}
CREATE TABLE backup LIKE {t}
TRUNCATE TABLE {t}
-- std-267
SELECT Game FROM {t} WHERE SUBSTRING_INDEX(Score,'–',1) > SUBSTRING_INDEX(Score,'–',-1)
SELECT SUM(REPLACE(REGEXP_SUBSTR(`Location/Attendance`,'[0-9,]+$'),',','')) FROM {t} WHERE Opponent NOT LIKE '@%'
SELECT TRIM(REGEXP_REPLACE(`High points`,'\\([0-9]+\\)','')) p, COUNT(*), MAX(REGEXP_SUBSTR(`High points`,'\\d+')+0) FROM {t} GROUP BY p ORDER BY 2 DESC, 1
SELECT Date, STR_TO_DATE(Date,'%M %d') FROM {t} LIMIT 2
SELECT Game FROM {t} ORDER BY STR_TO_DATE(Date,'%M %d') DESC, Game LIMIT 2
SELECT Game, DATEDIFF(d, LAG(d) OVER (ORDER BY d, Game)) FROM (SELECT Game, STR_TO_DATE(CONCAT(Date,' 2007'),'%M %e %Y') d FROM {t}) g ORDER BY Game LIMIT 6
SELECT LEFT(`Location/Attendance`, REGEXP_INSTR(`Location/Attendance`,'[0-9]')-2), INSERT(Score,1,0,'W ') FROM {t} LIMIT 3
SELECT Location/Attendance FROM {t}
SELECT `High points`, 'High points', "High points" FROM {t} WHERE "Game" = '46' OR Game = 47
SELECT CONCAT(UCASE(LEFT(Opponent,1)), LCASE(SUBSTR(Opponent FROM 2))), STRCMP(Opponent,'Houston'), ELT(1+(Game>50),'early','late') FROM {t} LIMIT 3
-- std-289
SELECT Type, SUM(CAST(REGEXP_REPLACE(Fatalities,'[^0-9]','') AS UNSIGNED)) s FROM {t} GROUP BY Type ORDER BY s DESC, Type LIMIT 3
SELECT Article FROM {t} d WHERE Fatalities+0 = (SELECT MAX(Fatalities+0) FROM {t} WHERE Type=d.Type) ORDER BY Article LIMIT 5
SELECT Year, (SELECT COUNT(*) FROM {t} b WHERE b.Year < a.Year) FROM {t} a ORDER BY Year LIMIT 5
SELECT v.k, COUNT(d.Type) FROM (VALUES ROW('Flood'), ROW('Shipwreck')) v(k) LEFT JOIN {t} d ON d.Type = v.k GROUP BY v.k ORDER BY 1
SELECT Year, Type, COUNT(*) FROM {t} GROUP BY Year, Type HAVING COUNT(*) > 1
SELECT DISTINCT ON (Type) Type, Year FROM {t}
SELECT DISTINCT(Type), COUNT(*) OVER (PARTITION BY Type) FROM {t} ORDER BY 2 DESC, 1 LIMIT 3
SELECT COUNT(DISTINCT Type) OVER () FROM {t}
SELECT MD5(CONCAT_WS(',',Year,Type)), ISNULL(Comments), Comments IS NOT NULL FROM {t} LIMIT 2
SELECT Year FROM {t} WHERE Comments IS DISTINCT FROM ''
SELECT Year FROM {t} LIMIT (SELECT COUNT(*)-1 FROM {t}), 1
SHOW FULL TABLES
-- std-234
SELECT `Lake(s)`, SUM(CAST(REPLACE(`2007 Population`, ',', '') AS UNSIGNED)) AS pop FROM {t} GROUP BY `Lake(s)` HAVING pop > 1e6 ORDER BY pop DESC
SELECT COUNT(*) FROM {t} WHERE REPLACE(`2007 Population`, ',', '') BETWEEN 100000 AND 500000
SELECT COUNT(*) FROM {t} WHERE REPLACE(`2007 Population`, ',', '') > '500000'
SELECT TRIM(LEADING 'Lake ' FROM `Lake(s)`) l, COUNT(*) FROM {t} GROUP BY l ORDER BY l
SELECT REGEXP_SUBSTR(`Census Statistical Area`, '\\b[A-Z]{2}\\b', 1, 1, 'c') st, COUNT(*) FROM {t} GROUP BY st ORDER BY 2 DESC, 1
SELECT Lake(s) FROM {t}
SELECT 2007 Population FROM {t} LIMIT 1
WITH p AS (SELECT `Rank`+0 r, REPLACE(`2007 Population`,',','')+0 n FROM {t}), q AS (SELECT r, n, n/LEAD(n) OVER (ORDER BY r) ratio FROM p) SELECT r, ROUND(ratio,3) FROM q ORDER BY ratio DESC LIMIT 2
WITH p(r, n) AS (SELECT CAST(`Rank` AS SIGNED), CAST(REPLACE(`2007 Population`,',','') AS SIGNED) FROM {t}) SELECT r, CUME_DIST() OVER (ORDER BY n), SUM(n) OVER (ORDER BY r ROWS UNBOUNDED PRECEDING) / SUM(n) OVER () FROM p ORDER BY r LIMIT 4
SELECT CAST(AVG(CAST(REPLACE(`2007 Population`,',','') AS DECIMAL(20,6))) AS DECIMAL(20,2)) FROM {t}
SELECT AVG(CAST(REPLACE(`2007 Population`,',','') AS DECIMAL(20,6))) FROM {t}
SELECT SUM(CAST(REPLACE(`2007 Population`,',','') AS DECIMAL(30,10))) / 7 FROM {t}
SELECT CONVERT(REPLACE(`2007 Population`,',',''), DECIMAL(12,2)) * 1.1 FROM {t} LIMIT 3
SELECT CAST(`2007 Population` AS DECIMAL(65,30)) FROM {t} LIMIT 2
SELECT CAST(`Rank` AS DOUBLE PRECISION) FROM {t} LIMIT 2
SELECT CAST(`Rank` AS VARCHAR(10)) FROM {t}
SELECT CAST(`Rank` AS INTEGER) FROM {t}
SELECT CONVERT(INT, `Rank`) FROM {t}
SELECT CAST(`Rank` AS FLOAT(10,2)) FROM {t} LIMIT 1
SELECT MAX(LENGTH(`Census Statistical Area`)), MIN(CHAR_LENGTH(TRIM(`Lake(s)`))), BIT_LENGTH('a') FROM {t}
SELECT BIT_OR(`Lake(s)` LIKE '%Erie%'), BIT_AND(`Rank` > 0) FROM {t}
SELECT EXISTS(SELECT 1 FROM {t} WHERE `Lake(s)` LIKE '%Huron%') AS e
SELECT `Rank` FROM {t} WHERE `Rank`+0 > ANY (SELECT `Map Reference Number`+0 FROM {t} WHERE `Lake(s)`='Lake Erie') LIMIT 3
SELECT `Rank` FROM {t} WHERE NOT `Lake(s)` LIKE '%Michigan%' AND NOT (`Rank` > 5 OR `Rank` IS NULL)
SELECT `Rank` FROM {t} WHERE `Lake(s)` LIKE CONCAT('%', 'erie', '%') XOR `Rank` < 3
SELECT `Rank` FROM {t} WHERE `Lake(s)` LIKE ANY ('%a%', '%b%')
SELECT `Rank` FROM {t} WHERE `Lake(s)` SOUNDS LIKE 'Lake Eerie'
SELECT episode_db.{t}.`Rank` FROM episode_db.{t} LIMIT 1
UPDATE {t} SET `2007 Population` = FORMAT(CAST(REPLACE(`2007 Population`, ',', '') AS UNSIGNED) * 1.1, 0) WHERE `Rank` IN (1,2,3)
UPDATE {t} SET `2007 Population` = 9,800,000 WHERE `Rank` = 1
UPDATE {t} SET Rank = '2' WHERE `Rank` = '1'
UPDATE {t} SET '2007 Population' = '5' WHERE `Rank` = '1'
UPDATE {t} SET "2007 Population" = '5' WHERE `Rank` = '1'
UPDATE {t} SET (`Rank`, `Lake(s)`) = ('1','x')
UPDATE TABLE {t} SET `Rank` = 1
UPDATE IGNORE {t} SET `Rank` = CAST(`2007 Population` AS UNSIGNED)
UPDATE {t} AS a, (SELECT `Rank` r, ROW_NUMBER() OVER (ORDER BY `Rank`+0 DESC) n FROM {t}) b SET a.`Map Reference Number` = b.n WHERE a.`Rank` = b.r
UPDATE {t} SET `Rank` = `Rank` + 1 WHERE CAST(`Rank` AS UNSIGNED) >= 5 ORDER BY CAST(`Rank` AS UNSIGNED) DESC
INSERT INTO {t} (`Rank`, `Lake(s)`) SELECT MAX(CAST(`Rank` AS UNSIGNED)) + 1, 'Lake Erie' FROM {t}
INSERT INTO {t} (`Rank`) VALUES ((SELECT MAX(x.`Rank`+0)+1 FROM {t} x))
INSERT INTO {t} (`Rank`) WITH m AS (SELECT COUNT(*) n FROM {t}) SELECT n+1 FROM m
WITH m AS (SELECT COUNT(*) n FROM {t}) INSERT INTO {t} (`Rank`) SELECT n+1 FROM m
INSERT {t} (`Rank`) VALUE ('38')
INSERT INTO {t} (`Rank`) VALUES ('38') AS new ON DUPLICATE KEY UPDATE `Rank` = new.`Rank`
INSERT INTO {t} (`Rank`) VALUES ('38') ON CONFLICT DO NOTHING
INSERT INTO {t} (`Rank`) VALUES ROW('38'), ROW('39')
INSERT INTO {t} () VALUES ()
INSERT INTO {t} (`Rank`, `Lake(s)`) VALUES (TRUE, 'a' 'b')
INSERT OR REPLACE INTO {t} (`Rank`) VALUES ('1')
INSERT INTO TABLE {t} (`Rank`) VALUES ('1')
DELETE FROM {t} AS t WHERE t.`Rank` = 37
DELETE FROM {t} WHERE `Rank` IN (SELECT r FROM (SELECT `Rank` r FROM {t} ORDER BY `Rank`+0 DESC LIMIT 2) x)
DELETE FROM a USING {t} a JOIN {t} b ON a.`Lake(s)` = b.`Lake(s)` AND a.`Rank`+0 > b.`Rank`+0
DELETE {t} WHERE `Rank` = 1
-- std-190
SELECT Artist, DATE_FORMAT(STR_TO_DATE(`Release date`, '%d %M %Y'), '%W %D %b %y, week %v') FROM {t} LIMIT 3
SELECT PERIOD_DIFF(DATE_FORMAT(MAX(d),'%Y%m'), DATE_FORMAT(MIN(d),'%Y%m')) FROM (SELECT STR_TO_DATE(`Release date`, '%d %M %Y') d FROM {t}) x
SELECT FROM_DAYS(AVG(TO_DAYS(STR_TO_DATE(`Release date`, '%d %M %Y')))) FROM {t}
SELECT COALESCE(STR_TO_DATE(`Release date`, '%M %d, %Y'), STR_TO_DATE(`Release date`, '%d %M %Y')) d FROM {t} ORDER BY d DESC LIMIT 2
SELECT YEAR(STR_TO_DATE(`Release date`, '%d %M %Y')) y, MIN(`UK peak chart position`+0) FROM {t} GROUP BY YEAR(STR_TO_DATE(`Release date`, '%d %M %Y')) ORDER BY y
SELECT Artist FROM {t} WHERE STR_TO_DATE(`Release date`, '%d %M %Y') >= DATE_SUB('2005-01-01', INTERVAL 1 YEAR) AND DAYOFWEEK(STR_TO_DATE(`Release date`, '%d %M %Y')) = 2 LIMIT 3
SELECT d, COUNT(*) OVER (ORDER BY d RANGE BETWEEN INTERVAL 1 YEAR PRECEDING AND CURRENT ROW) FROM (SELECT STR_TO_DATE(`Release date`, '%d %M %Y') d FROM {t}) x ORDER BY d LIMIT 5
SELECT DATE_TRUNC('month', `Release date`) FROM {t}
SELECT STR_TO_DATE(SUBSTRING_INDEX(`Release date`,' ',-2), '%M %Y') FROM {t} LIMIT 2
SELECT EXTRACT(YEAR_MONTH FROM STR_TO_DATE(`Release date`, '%d %M %Y')), WEEKOFYEAR(STR_TO_DATE(`Release date`, '%d %M %Y')) FROM {t} LIMIT 2
SELECT TIMESTAMPDIFF(YEAR, STR_TO_DATE(`Release date`, '%d %M %Y'), '2020-06-01'), DATEDIFF('2020-01-01', STR_TO_DATE(`Release date`, '%d %M %Y'))/365.25 FROM {t} LIMIT 2
SELECT CAST(STR_TO_DATE(`Release date`, '%d %M %Y') AS CHAR), CONCAT(STR_TO_DATE(`Release date`, '%d %M %Y')), LEFT(STR_TO_DATE(`Release date`, '%d %M %Y'), 7) FROM {t} LIMIT 2
SELECT Artist FROM {t} WHERE STR_TO_DATE(`Release date`, '%d %M %Y') < '13 January 2004'
SELECT Artist FROM {t} WHERE YEAR(CURDATE()) - RIGHT(`Release date`,4) > 100
SELECT GREATEST(STR_TO_DATE(`Release date`, '%d %M %Y'), '2004-01-01') FROM {t} LIMIT 2
SELECT Series, GROUP_CONCAT(DISTINCT CONCAT(Artist, ' (', `Position in show`, ')') ORDER BY Artist SEPARATOR '; ') FROM {t} GROUP BY Series
SELECT SUBSTRING_INDEX(GROUP_CONCAT(`Song title` ORDER BY `UK peak chart position`+0, `Song title` SEPARATOR '||'), '||', 1) FROM {t} GROUP BY Series
SELECT GROUP_CONCAT(DISTINCT Series, '-', `Position in show`) FROM {t}
SELECT GROUP_CONCAT(Artist, ', ') FROM {t} WHERE Series = 1
SELECT GROUP_CONCAT(Artist LIMIT 3) FROM {t}
SELECT GROUP_CONCAT(Artist SEPARATOR ', ' ORDER BY Artist) FROM {t}
SELECT GROUP_CONCAT(COUNT(*)) FROM {t} GROUP BY Series
SELECT Artist, COUNT(*), SUM(COUNT(*)) OVER (), COUNT(*)*100.0/SUM(COUNT(*)) OVER () FROM {t} GROUP BY Artist ORDER BY 2 DESC, 1 LIMIT 3
SELECT DISTINCT Artist, LAST_VALUE(`Song title`) OVER (PARTITION BY Artist ORDER BY `Song title` RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM {t} ORDER BY 1 LIMIT 4
SELECT LAG(Artist, 2, 'none') OVER (ORDER BY `Song title`), NTH_VALUE(Artist, 2) OVER (ORDER BY `Song title`) FROM {t} ORDER BY `Song title` LIMIT 3
SELECT LAG(Artist) IGNORE NULLS OVER (ORDER BY Artist) FROM {t}
SELECT LAG(Artist, -1) OVER (ORDER BY Artist) FROM {t}
SELECT ROW_NUMBER() OVER (ORDER BY 1) FROM {t}
SELECT ROW_NUMBER() FROM {t}
SELECT Artist, RANK() OVER (ORDER BY Series) r FROM {t} HAVING r = 1
SELECT Artist, COUNT(*) c, RANK() OVER (ORDER BY c DESC) FROM {t} GROUP BY Artist ORDER BY 3, 1 LIMIT 2
SELECT Artist FROM {t} ORDER BY ROW_NUMBER() OVER (ORDER BY `Song title` DESC) LIMIT 2
SELECT Artist, COUNT(*) FROM {t} GROUP BY Artist DESC
SELECT Artist FROM {t} GROUP BY Artist HAVING MIN(`UK peak chart position`+0) = 1 AND Series = 1
SELECT Artist FROM {t} GROUP BY Artist HAVING COUNT(*) = (SELECT MAX(c) FROM (SELECT COUNT(*) c FROM {t} GROUP BY Artist) m) ORDER BY Artist
SELECT * FROM {t} GROUP BY Artist
SELECT Artist, COUNT(*) FROM {t} GROUP BY ALL
SELECT Series, COUNT(*) FROM {t} GROUP BY ROLLUP(Series)
SELECT COUNT(*) count, MAX(Series) max, MIN(Series) first, 1 AS value, 2 AS position, 3 date, 4 total FROM {t}
SELECT COUNT(*) AS rows FROM {t}
SELECT COUNT(*) AS `key`, MAX(Series) AS groups FROM {t}
SELECT Artist AS "Artist name" FROM {t} ORDER BY "Artist name" LIMIT 2
SELECT Artist FROM {t} LIMIT 1 OFFSET -1
SELECT Artist FROM {t} WHERE Series = 1 ORDER BY Artist WHERE Series = 2
SELECT Artist FROM {t} LIMIT 2 ORDER BY Artist
SELECT Artist FROM {t} GROUP BY Artist WHERE Series = 2
SELECT Artist WHERE Series = 2 FROM {t}
SELECT Artist FROM {t} WHERE Series = 1 AND
SELECT Artist FROM {t} WHERE Artist = David
SELECT Artist FROM {t} WHERE Artist = ‘David’
SELECT Artist FROM {t} WHERE Artist CONTAINS 'David'
SELECT Artist FROM {t} WHERE CONTAINS(Artist, 'David')
SELECT Artist FROM {t} WHERE Artist ~ '^D'
SELECT Artist FROM {t} WHERE Artist IS 'David'
SELECT Artist FROM {t} WHERE Artist NOT IN ()
SELECT Artist FROM {t} WHERE Artist = NULL OR Artist NOT IN ('a', NULL)
SELECT Artist FROM {t} WHERE 1 < Series < 3 LIMIT 2
SELECT Artist FROM {t} a WHERE {t}.Series = 1
SELECT Artist FROM {t} EXCEPT ALL SELECT Artist FROM {t} WHERE Series = 1
SELECT Artist FROM {t} MINUS SELECT Artist FROM {t}
SELECT 'min', MIN(Series) FROM {t} UNION ALL SELECT 'avg', AVG(Series) FROM {t} UNION ALL SELECT 'n', COUNT(*) FROM {t}
SELECT Artist FROM {t} UNION SELECT `Song title` FROM {t} ORDER BY LENGTH(Artist) DESC, Artist LIMIT 2
SELECT (SELECT COUNT(*) FROM {t} WHERE Series=1) - (SELECT COUNT(*) FROM {t} WHERE Series=2), (SELECT 1) / 3
SELECT (SELECT Artist, Series FROM {t} LIMIT 1)
SELECT IIF(Series=1,'a','b'), NVL(Artist,'') FROM {t}
SELECT ISNULL(Artist, '') FROM {t}
SELECT IF(Series=1,'a') FROM {t}
SELECT CASE Series WHEN 1 THEN 'one' WHEN '2' THEN 2 END FROM {t} LIMIT 12
SELECT CASE WHEN Series = 1 THEN 1 ELSE 0 FROM {t}
SELECT SUBSTRING(Artist, -3), SUBSTRING(Artist, 0, 2), SUBSTR(Artist, 2 ), SUBSTRING(Artist FROM 2 FOR 3), REPEAT('*', Series), RPAD(Artist, 6, '.') FROM {t} LIMIT 2
SELECT TRIM(Artist, 'D') FROM {t}
SELECT LTRIM(Artist, 'D') FROM {t}
SELECT REPLACE(Artist, 'D') FROM {t}
SELECT INITCAP(Artist) FROM {t}
SELECT REGEXP_EXTRACT(Artist, 'a') FROM {t}
SELECT REGEXP_REPLACE(Artist, 'a', 'b', 'g') FROM {t} LIMIT 1
SELECT REGEXP_REPLACE(Artist, '([[:alpha:]]+)[[:space:]]+(.*)', '$2, $1'), REGEXP_REPLACE(Artist, '(?i)[aeiou]', ''), REGEXP_REPLACE(Artist, '\\W+', '_') FROM {t} LIMIT 2
SELECT Artist FROM {t} WHERE Artist REGEXP BINARY '^D'
SELECT Artist FROM {t} WHERE Artist REGEXP '*a'
SELECT Artist FROM {t} WHERE `Song title` REGEXP '\(' 
SELECT Artist FROM {t} WHERE Artist REGEXP '[z-a]'
SELECT Artist FROM {t} WHERE Artist REGEXP '[\\u00C0-\\u017F]' OR Artist REGEXP '^[\\w&&[^d]]{5} '
SELECT CAST(Artist AS BINARY), WEIGHT_STRING(Artist) FROM {t} LIMIT 1
SELECT TO_BASE64(Artist), SHA1(Artist), CRC32(Artist), CONV(Series,10,2) FROM {t} LIMIT 1
SELECT CHARSET(Artist), COLLATION(Artist) FROM {t} LIMIT 1
SELECT Artist FROM {t} WHERE Artist = _utf8mb4'james fox' COLLATE utf8mb4_0900_as_cs
SELECT Artist FROM {t} WHERE Artist COLLATE utf8_bin = 'James Fox'
SELECT Artist FROM {t} WHERE Artist = 'james fox' COLLATE NOCASE
SELECT Artist FROM {t} WHERE Artist = 'James Fox ' OR STRCMP(Artist, 'david sneddon') = 0
SELECT Artist FROM {t} WHERE Series = 1 FOR UPDATE
SELECT SQL_CALC_FOUND_ROWS Artist FROM {t} LIMIT 1
SELECT JSON_UNQUOTE(JSON_EXTRACT(JSON_ARRAYAGG(Artist), '$[1]')) FROM {t}
SHOW COLUMNS IN {t} WHERE Field LIKE 'S%'
SHOW FIELDS FROM {t} FROM episode_db
DESCRIBE {t} Artist
DESCRIBE TABLE {t}
DESCRIBE Music Talent Show
SHOW TABLE {t}
SHOW SCHEMAS
SHOW VARIABLES LIKE 'sql_mode'
SELECT schema_name FROM information_schema.schemata
SELECT COUNT(*) FROM information_schema.key_column_usage WHERE table_schema = DATABASE()
SELECT table_name, table_collation FROM information_schema.tables WHERE table_schema = DATABASE()
SELECT c.table_name, COUNT(*) FROM information_schema.columns c JOIN information_schema.tables t USING (table_schema, table_name) WHERE t.table_schema NOT IN ('mysql','information_schema','performance_schema','sys') GROUP BY c.table_name
SELECT information_schema.columns.column_name FROM information_schema.columns WHERE table_name LIKE 'Music%' AND column_name LIKE '%date%'
SET SESSION sql_mode = ''
SET sql_mode = (SELECT REPLACE(@@sql_mode, 'ONLY_FULL_GROUP_BY', ''))
SET SQL_SAFE_UPDATES = 1
CREATE TABLE tmp (id INT AUTO_INCREMENT PRIMARY KEY, a TEXT)
RENAME TABLE {t} TO x
ALTER TABLE {t} CHANGE `Release date` released TEXT
-- std-62
SELECT Country, `Box office\nfrom national films` FROM {t} WHERE Year = 2013 ORDER BY CAST(REGEXP_SUBSTR(`Box office\nfrom national films`, '[0-9.]+') AS DECIMAL(6,2)) DESC LIMIT 1
SELECT Country, CASE WHEN `Box Office` LIKE '%billion%' THEN CAST(REPLACE(REPLACE(`Box Office`,'$',''),' billion','') AS DECIMAL(8,2))*1000 ELSE CAST(SUBSTRING(`Box Office`,2) AS DECIMAL(8,2)) END AS m FROM {t} ORDER BY m DESC, Country LIMIT 5
SELECT SUM(SUBSTRING_INDEX(SUBSTRING(`Box Office`, 2), ' ', 1)) FROM {t} WHERE `Rank` REGEXP '^[0-9]+$'
SELECT `Box office from national films` FROM {t}
SELECT Year, COUNT(*) AS n, GROUP_CONCAT(Country ORDER BY `Rank`+0 SEPARATOR ', ') FROM {t} WHERE Country <> 'World' GROUP BY Year ORDER BY Year
SELECT MAX(CAST(TRIM(LEADING '$' FROM `Box Office`) AS DECIMAL(5,1))) - MIN(CAST(TRIM(LEADING '$' FROM `Box Office`) AS DECIMAL(5,1))) AS diff FROM {t};
SELECT Country FROM {t} WHERE `Rank` = (SELECT `Rank` - 1 FROM {t} WHERE Country = 'Japan' LIMIT 1)
SELECT column_name FROM information_schema.columns WHERE table_name = 'national films' ORDER BY ordinal_position DESC LIMIT 1
SELECT * FROM national films WHERE Year = '2013'
SELECT Country, Box Office FROM {t}
UPDATE {t} SET `Box Office` = CONCAT('$', ROUND(SUBSTRING(`Box Office`, 2) + 0.1, 1), ' billion') WHERE Country = 'China'
UPDATE {t} SET `Box office\nfrom national films` = '60% (2013)' WHERE LOWER(Country) = 'china' AND Year = '2013';
-- std-5
SELECT DISTINCT League FROM {t} WHERE UPPER(TRIM(League)) != 'NPSL'
SELECT Year FROM {t} WHERE Playoffs NOT LIKE 'Did not%' AND Playoffs NOT IN ('', '-', 'N/A') ORDER BY Year DESC
SELECT Year, SUBSTRING_INDEX(`Regular Season`, ',', 1) + 0 AS place FROM {t} ORDER BY place, Year LIMIT 3
SELECT Year, Division, LAG(Division) OVER (ORDER BY Year) prev FROM {t} ORDER BY Year LIMIT 6
WITH c AS (SELECT Year, League, League <> LAG(League) OVER (ORDER BY Year) AS changed FROM {t}) SELECT SUM(changed), MIN(CASE WHEN changed THEN Year END) FROM c
SELECT COUNT(*) AS total, SUM(CASE WHEN `Open Cup` = 'Did not enter' THEN 1 ELSE 0 END) AS skipped, ROUND(100.0 * SUM(`Open Cup` = 'Did not enter') / COUNT(*), 2) FROM {t}
SELECT League, AVG(CAST(Division AS SIGNED)) FROM {t} GROUP BY League HAVING COUNT(DISTINCT Year) >= 2 ORDER BY League
SELECT League, Year FROM {t} GROUP BY League
SELECT Year FROM {t} WHERE Regular Season LIKE '1st%'
SELECT TRIM(SUBSTRING(`Regular Season`, POSITION(',' IN `Regular Season`) + 1)) conf, COUNT(*) FROM {t} GROUP BY conf ORDER BY conf
INSERT INTO {t} (`Year`, `Division`, `League`, `Regular Season`, `Playoffs`, `Open Cup`) VALUES (2030, 4, 'NPSL', '1st, Atlantic', 'Final', NULL), (2031, 4, 'NPSL', '', '', '');
DELETE FROM {t} WHERE CAST(LEFT(Year, 4) AS UNSIGNED) < 2010
-- std-207
SELECT Winner, CAST(REPLACE(REGEXP_SUBSTR(Winner, '[0-9][0-9,]*'), ',', '') AS UNSIGNED) prize FROM {t} ORDER BY prize DESC, Winner LIMIT 3
SELECT Season, (CHAR_LENGTH(Destinations) - CHAR_LENGTH(REPLACE(Destinations, ' , ', ''))) / 3 + 1 FROM {t}
SELECT TRIM(SUBSTRING_INDEX(SUBSTRING_INDEX(Destinations, ',', n.n), ',', -1)) d, COUNT(*) FROM {t} JOIN (SELECT 1 n UNION SELECT 2 UNION SELECT 3 UNION SELECT 4) n ON n.n <= 1 + LENGTH(Destinations) - LENGTH(REPLACE(Destinations, ',', '')) GROUP BY d ORDER BY 2 DESC, d LIMIT 6
SELECT TRIM(j.place), COUNT(*) FROM {t} s CROSS JOIN JSON_TABLE(CONCAT('["', REPLACE(s.Destinations, ',', '","'), '"]'), '$[*]' COLUMNS (place VARCHAR(100) PATH '$')) AS j GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 4
SELECT Host, SUM(`# of Episodes`), AVG(`# of Episodes`) FROM {t} GROUP BY Host ORDER BY SUM(`# of Episodes`) DESC, Host
SELECT Mole FROM {t} WHERE Mole LIKE '%"%"%' OR Mole REGEXP "'"
SELECT # of Episodes FROM {t}
SELECT Runner-up FROM {t}
SELECT Season FROM {t} WHERE FIND_IN_SET('Spain', REPLACE(Destinations, ' , ', ','))
SELECT LEFT(Winner, NULLIF(LOCATE(' (', Winner), 0) - 1) FROM {t} LIMIT 5
UPDATE {t} SET `# of Episodes` = 12, Winner = 'Mike Brown ($620,000)', `Runner-up` = "Rachel Chen" WHERE Season = 8
UPDATE {t} SET Winner = REPLACE(Winner, '$', 'US$') WHERE Winner LIKE '%$%' AND Season BETWEEN 1 AND 3
UPDATE {t} SET Host = 'X', WHERE Season = '8'
UPDATE {t} s JOIN (SELECT MAX(Season + 0) m FROM {t}) x ON s.Season = x.m SET s.Host = 'Alex Wagner'
-- std-245
SELECT Competition, MIN(CAST(Position AS UNSIGNED)) best FROM {t} WHERE Position REGEXP '^\\d' GROUP BY Competition ORDER BY best, Competition
SELECT SUBSTRING_INDEX(Venue, ', ', -1) country, COUNT(*) FROM {t} GROUP BY country ORDER BY COUNT(*) DESC, country LIMIT 3
SELECT a.Year, a.Competition FROM {t} a LEFT JOIN {t} b ON b.Year > a.Year AND b.Competition = a.Competition WHERE b.Year IS NULL ORDER BY 1, 2
SELECT Year - MIN(Year) OVER () FROM {t} ORDER BY 1 DESC LIMIT 1
SELECT * FROM (SELECT t.*, ROW_NUMBER() OVER (PARTITION BY Competition ORDER BY Year DESC, Venue) rn FROM {t} t) x WHERE rn = 1 ORDER BY Competition LIMIT 4
SELECT Event, COUNT(*) FROM {t} WHERE Position IN ('1st','2nd','3rd') GROUP BY Event WITH ROLLUP
SELECT IFNULL(MAX(Year), 'none') FROM {t} WHERE Position = '99th'
SELECT COUNT(*) FROM {t} WHERE Year > (SELECT Year FROM {t} WHERE Competition = 'Olympic Games' ORDER BY Year LIMIT 1)
SELECT COUNT(*) FROM {t} WHERE Year > (SELECT Year FROM {t} WHERE Competition LIKE 'World%')
SELECT Year, CASE WHEN Position LIKE '1st%' THEN 'gold' WHEN Position LIKE '2nd%' THEN 'silver' ELSE NULL END medal FROM {t} HAVING medal IS NOT NULL
SELECT (@row := @row + 1) AS pos, Year, Venue FROM {t} CROSS JOIN (SELECT @row := 0) v WHERE Year >= 2000
SELECT pos FROM (SELECT @n := @n + 1 pos, Venue FROM {t}, (SELECT @n := 0) v) z WHERE Venue LIKE 'Sydney%'
UPDATE {t} SET Position = '5th' WHERE Year = 2000 AND Competition = 'Olympic Games'; SELECT * FROM {t};
INSERT INTO {t} SELECT '2012', Competition, 'London, United Kingdom', '7th', Event FROM {t} WHERE Year = '2000' LIMIT 1
-- std-32
SELECT `Episode #` FROM {t} WHERE DAYNAME(STR_TO_DATE(`US air date`, '%W, %M %d, %Y')) = 'Saturday' ORDER BY `Episode #` + 0 LIMIT 3
SELECT COUNT(*) FROM {t} WHERE STR_TO_DATE(`US air date`, '%W, %M %e, %Y') BETWEEN '2009-05-01' AND '2009-05-31'
SELECT MAX(gap) FROM (SELECT DATEDIFF(LEAD(d) OVER (ORDER BY d), d) gap FROM (SELECT DISTINCT STR_TO_DATE(`US air date`, '%W, %M %e, %Y') d FROM {t}) a) b
SELECT ROUND(AVG(CAST(SUBSTRING_INDEX(`Rating/Share (18–49)`, '/', 1) AS DECIMAL(3,1))), 2) FROM {t}
SELECT `Episode #`, ROUND((Rating - LAG(Rating) OVER w) / LAG(Rating) OVER w * 100, 1) FROM {t} WINDOW w AS (ORDER BY CAST(`Episode #` AS UNSIGNED), Rating) LIMIT 5
SELECT QUARTER(STR_TO_DATE(`US air date`, '%W, %M %e, %Y')) q, MAX(`Viewers (millions)` * 1) FROM {t} GROUP BY q ORDER BY q
SELECT `Episode #` FROM {t} WHERE `Viewers (millions)` = (SELECT MIN(CAST(`Viewers (millions)` AS DECIMAL(6,2))) FROM {t})
SELECT `Episode #` FROM {t} WHERE CAST(Rating AS FLOAT) = 5.1
SELECT SUM(CAST(`Viewers (millions)` AS FLOAT)), MAX(CAST(Rating AS FLOAT)) FROM {t}
SELECT CEIL(AVG(Share)), FLOOR(SUM(CAST(Share AS SIGNED)) / COUNT(*)), SUM(Rating * Share) / SUM(Share) FROM {t}
SELECT DATE(`US air date`) FROM {t} LIMIT 1
SELECT AVG(Viewers (millions)) FROM {t}
UPDATE {t} SET `US air date` = DATE_FORMAT('2009-07-18', '%W, %M %e, %Y') WHERE `Episode #` = '13'
UPDATE {t} SET Rating = ROUND(Rating * 1.1, 1), Share = Share + 1 WHERE `US air date` LIKE 'Thursday%'
-- std-278
SELECT Constructor, COUNT(DISTINCT Entrant), COUNT(*) FROM {t} GROUP BY Constructor ORDER BY 3 DESC, 1
SELECT AVG(SUBSTRING_INDEX(Engine, ' ', 1)), MAX(RIGHT(Engine, 1) + 0) FROM {t}
SELECT Driver FROM {t} WHERE LOCATE(Constructor, Chassis) = 0 OR Chassis NOT LIKE CONCAT(Constructor, '%') ORDER BY Driver
SELECT Driver FROM {t} WHERE No = (SELECT MIN(No + 0) FROM {t} WHERE No + 0 > 34)
SELECT Driver FROM {t} ORDER BY CHAR_LENGTH(Driver) DESC, Driver LIMIT 1
SELECT Driver, COUNT(*) FROM {t} GROUP BY Driver HAVING COUNT(*) > 1
SELECT e.Entrant FROM (SELECT Entrant, COUNT(*) c FROM {t} GROUP BY Entrant) e WHERE e.c = (SELECT MAX(c) FROM e)
WITH e AS (SELECT Entrant, COUNT(*) c FROM {t} GROUP BY Entrant) SELECT Entrant FROM e WHERE c = (SELECT MAX(c) FROM e) ORDER BY 1
SELECT UPPER(LEFT(SUBSTRING_INDEX(Driver, ' ', -1), 3)), LPAD(No, 3, 0) FROM {t} LIMIT 4
SELECT Engine FROM {t} WHERE Engine REGEXP '^[0-9]\.[0-9] L(6|8)$' GROUP BY Engine ORDER BY Engine
SHOW COLUMNS FROM `Grand Prix racing results`;
DESCRIBE `Grand Prix Racing Results`
INSERT INTO {t} (No, Driver, Entrant, Constructor, Chassis, Engine) VALUES (68, 'Jean D''Arc', 'Private entry', 'Bugatti', 'Bugatti T35', '2.0 L8')
INSERT INTO {t} (No, Driver) VALUES (68, 'A', 'B')
DELETE FROM {t} WHERE No IN (SELECT No FROM {t} WHERE Entrant = 'Private entry')
-- std-2
SELECT Nation FROM {t} WHERE Nation NOT LIKE 'Total%' ORDER BY CAST(Gold AS UNSIGNED) DESC, CAST(Silver AS UNSIGNED) DESC, Nation LIMIT 3
SELECT SUBSTRING_INDEX(Nation, CHAR(160), 1) FROM {t} LIMIT 3
SELECT REPLACE(Nation, CHAR(194,160 USING utf8mb4), ' ') FROM {t} LIMIT 3
SELECT REPLACE(Nation, UNHEX('C2A0'), ' ') FROM {t} LIMIT 3
SELECT HEX(Nation), LENGTH(Nation), CHAR_LENGTH(Nation) FROM {t} LIMIT 2
SELECT Rank, Nation FROM {t}
SELECT `Rank`, COUNT(*) c FROM {t} GROUP BY 1 HAVING c > 1 ORDER BY 1
SELECT Nation, Gold / Total, ROUND(100 * Gold / Total, 1) FROM {t} LIMIT 5
SELECT Nation, CAST(Silver AS UNSIGNED) - CAST(Gold AS UNSIGNED) FROM {t}
SELECT AVG(CAST(Gold AS SIGNED)), SUM(CAST(Gold AS SIGNED)) / COUNT(*), AVG(Gold), SUM(Gold) FROM {t}
SELECT REGEXP_SUBSTR(Nation, '(?<=\\()[A-Z]{3}(?=\\))') FROM {t} LIMIT 5
SELECT Nation, DENSE_RANK() OVER (ORDER BY Total + 0 DESC) AS rank FROM {t}
SELECT Nation, ROW_NUMBER() OVER (ORDER BY Total + 0 DESC) rn FROM {t} ORDER BY rn LIMIT 12
SELECT Gold, GROUP_CONCAT(LEFT(Nation, 3)) FROM {t} GROUP BY Gold
SELECT STDDEV(Gold), VARIANCE(Gold), STDDEV_SAMP(CAST(Gold AS SIGNED)), VAR_SAMP(Total) FROM {t}
SELECT COALESCE(Gold, 'all'), SUM(Total), GROUPING(Gold) FROM {t} GROUP BY Gold WITH ROLLUP
UPDATE {t} SET Gold = Gold + 1, Total = Gold + Silver + Bronze WHERE Nation LIKE 'Brazil%'
INSERT INTO {t} SELECT 'Sum', 'All', SUM(Gold), SUM(Silver), SUM(Bronze), AVG(Total) FROM {t}
-- std-10
SELECT Team FROM {t} ORDER BY STR_TO_DATE(`Date of vacancy`, '%e %M %Y') DESC, Team LIMIT 1
SELECT AVG(DATEDIFF(STR_TO_DATE(`Date of appointment`, '%d %M %Y'), STR_TO_DATE(`Date of vacancy`, '%d %M %Y'))) FROM {t}
SELECT MONTHNAME(STR_TO_DATE(`Date of vacancy`, '%d %M %Y')) m, COUNT(*) FROM {t} GROUP BY m ORDER BY 2 DESC, 1
SELECT DATE_FORMAT(STR_TO_DATE(`Date of vacancy`, '%d %M %Y'), '%a %D %b %y, day %j, week %v') FROM {t} LIMIT 4
SELECT COUNT(*) FROM {t} WHERE STR_TO_DATE(`Date of vacancy`, '%d %M %Y') BETWEEN '2007-10-01' AND '2007-12-31'
SELECT COUNT(*) FROM {t} WHERE STR_TO_DATE(`Date of vacancy`, '%d %M %Y') > '1 October 2007'
SELECT YEAR(`Date of vacancy`), DATE(`Date of vacancy`) FROM {t} LIMIT 2
SELECT `Replaced by` FROM {t} WHERE `Outgoing manager` = 'jose mourinho'
SELECT `Replaced by` FROM {t} WHERE `Outgoing manager` = 'jose mourinho' COLLATE utf8mb4_bin
SELECT Team FROM {t} WHERE `Replaced by` REGEXP 'goran'
SELECT Team, TIMESTAMPDIFF(WEEK, STR_TO_DATE(`Date of vacancy`, '%d %M %Y'), '2008-06-30') FROM {t} LIMIT 4
SELECT MAX(STR_TO_DATE(`Date of vacancy`, '%d %M %Y')) - MIN(STR_TO_DATE(`Date of vacancy`, '%d %M %Y')) FROM {t}
SELECT Team, COUNT(*) OVER (ORDER BY STR_TO_DATE(`Date of vacancy`, '%d %M %Y') RANGE BETWEEN INTERVAL 30 DAY PRECEDING AND CURRENT ROW) FROM {t}
SELECT a.Team, b.Team FROM {t} a JOIN {t} b ON a.`Outgoing manager` = b.`Replaced by`
SELECT `Outgoing manager` FROM {t} INTERSECT SELECT `Replaced by` FROM {t}
SELECT Outgoing manager FROM {t}
UPDATE {t} SET `Date of vacancy` = STR_TO_DATE(`Date of vacancy`, '%d %M %Y') + INTERVAL 1 MONTH WHERE Team = 'Chelsea'
UPDATE {t} SET Team = 'x' WHERE `Position in table` = 5
-- std-18
SELECT Team, PCT + 0, CAST(PCT AS DECIMAL(4,3)), CAST(PCT AS DECIMAL) FROM {t} LIMIT 4
SELECT Team, PF - PA AS diff FROM {t} ORDER BY ABS(diff) DESC, Team LIMIT 3
SELECT Team, CAST(W AS SIGNED) / NULLIF(CAST(L AS SIGNED), 0) FROM {t} LIMIT 8
SELECT FORMAT(SUM(PF), 0), FORMAT(AVG(PF), 2), TRUNCATE(AVG(PF), 1), CEIL(AVG(PF)), FLOOR(AVG(CAST(PF AS SIGNED))) FROM {t}
SELECT CONCAT(ROUND(W / (W + L) * 100, 2), '%') FROM {t} LIMIT 6
SELECT CONCAT(CAST(W AS SIGNED) * 100 / CAST(Num AS SIGNED), '%') FROM {t} LIMIT 6
SELECT Team, NTILE(4) OVER (ORDER BY PF + 0), PERCENT_RANK() OVER (ORDER BY PF + 0), CUME_DIST() OVER (ORDER BY PF + 0) FROM {t} ORDER BY Team LIMIT 4
SELECT AVG(x) FROM (SELECT CAST(PF AS SIGNED) x, ROW_NUMBER() OVER (ORDER BY PF + 0) r, COUNT(*) OVER () n FROM {t}) s WHERE r IN (FLOOR((n + 1) / 2), CEIL((n + 1) / 2))
SELECT MEDIAN(PF) FROM {t}
SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY PF) FROM {t}
SELECT Team FROM {t} WHERE PF + 0 >= ALL (SELECT PF + 0 FROM {t})
SELECT Team FROM {t} WHERE (W, L) IN (SELECT L, W FROM {t}) ORDER BY 1
SELECT Team FROM {t} WHERE PF = MAX(PF)
SELECT Team, MAX(PF) FROM {t}
SELECT Home Win Pct. FROM {t}
SELECT GREATEST(PF, PA), LEAST(W, L, 3), GREATEST(W + 0, L + 0), PF DIV 7, PF % 7, MOD(CAST(PF AS SIGNED), 7) FROM {t} LIMIT 4
SELECT SUM(W > L), AVG(W + 0 > L + 0), SUM(IF(W = L, 1, 0)) * 1.0 / COUNT(*) FROM {t}
SELECT EXP(AVG(LN(NULLIF(PF, 0)))), SQRT(SUM(POW(PF, 2))), LOG10(MAX(PF + 0)), LOG(2, 8) FROM {t}
-- std-32
SELECT `Episode #`, STR_TO_DATE(`US air date`, '%W, %M %e, %Y') FROM {t} LIMIT 4
SELECT ROUND(AVG(CAST(`Viewers (millions)` AS DECIMAL(5,2))), 3), AVG(CAST(Rating AS DECIMAL(3,1))), SUM(CAST(Rating AS FLOAT)) FROM {t}
SELECT `Viewers (millions)` - LAG(`Viewers (millions)`) OVER (ORDER BY `Episode #` + 0) FROM {t} LIMIT 5
SELECT AVG(CAST(Rating AS DECIMAL(4,1))) OVER (ORDER BY `Episode #` + 0 ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM {t} LIMIT 6
SELECT LAST_VALUE(Rating) OVER w, NTH_VALUE(Rating, 2) OVER w FROM {t} WINDOW w AS (ORDER BY `Episode #` + 0 ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) LIMIT 2
SELECT LEAD(CAST(Share AS SIGNED), 2, 0) OVER (ORDER BY `Episode #` + 0), LAG(Share, 1, 0) OVER (ORDER BY `Episode #` + 0) FROM {t} LIMIT 4
SELECT SUBSTRING_INDEX(`Rating/Share (18–49)`, '/', 1) * 2 FROM {t} LIMIT 4
SELECT `Rating/Share (18-49)` FROM {t}
SELECT Episode # FROM {t}
SELECT * FROM {t} WHERE ROW_NUMBER() OVER () = 2
SELECT Rating FROM {t} QUALIFY RANK() OVER (ORDER BY Rating) = 1
SELECT COUNT(DISTINCT Share) OVER () FROM {t}
SELECT Share, SUM(COUNT(*)) OVER (ORDER BY Share), COUNT(*) / SUM(COUNT(*)) OVER () FROM {t} GROUP BY Share ORDER BY Share
SELECT LAG(Rating) IGNORE NULLS OVER (ORDER BY Share) FROM {t}
SELECT SUM(Rating) OVER (ORDER BY Share RANGE BETWEEN 1 PRECEDING AND CURRENT ROW) FROM {t}
SELECT COUNT(*) OVER (ORDER BY Share + 0 RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM {t}
SELECT GROUP_CONCAT(Rating) OVER (PARTITION BY Share) FROM {t}
-- std-41
SELECT Title FROM {t} WHERE `US Billboard` REGEXP '^[0-9]+$' AND CAST(`US Billboard` AS UNSIGNED) <= 10 ORDER BY Title
SELECT TRIM(BOTH ' ' FROM TRIM(BOTH '"' FROM Title)) FROM {t} LIMIT 4
SELECT COUNT(*) FROM {t} WHERE `US AC` IN ('–', '-', '—', '')
SELECT COUNT(*) FROM {t} WHERE `US AC` = 0
SELECT Year FROM {t} WHERE Title LIKE "%Don't%"
SELECT Year FROM {t} WHERE Title = 'Don't'
SELECT Year, GROUP_CONCAT(DISTINCT `US AC` ORDER BY `US AC` + 0 DESC, `US AC` SEPARATOR ' | ') FROM {t} GROUP BY Year
SELECT MIN(NULLIF(`US AC`, '–') + 0), MAX(`US AC`), MIN(`US AC`), COUNT(NULLIF(`US AC`, '–')) FROM {t}
SELECT STRING_AGG(Title, ', ') FROM {t}
SELECT QUOTE(Title), ASCII(`US AC`), ORD(`US AC`) FROM {t} LIMIT 2
DELETE FROM {t} WHERE CAST(`US AC` AS UNSIGNED) > 20
UPDATE {t} SET `US AC` = NULL WHERE `US AC` NOT REGEXP '[0-9]'
-- std-50
WITH RECURSIVE s AS (SELECT TRIM(SUBSTRING_INDEX(Platform, ',', 1)) p, IF(LOCATE(',', Platform), SUBSTRING(Platform, LOCATE(',', Platform) + 1), NULL) r FROM {t} UNION ALL SELECT TRIM(SUBSTRING_INDEX(r, ',', 1)), IF(LOCATE(',', r), SUBSTRING(r, LOCATE(',', r) + 1), NULL) FROM s WHERE r IS NOT NULL) SELECT p, COUNT(*) FROM s GROUP BY p ORDER BY 2 DESC, 1
WITH RECURSIVE y(n) AS (SELECT MIN(CAST(Year AS SIGNED)) FROM {t} UNION ALL SELECT n + 1 FROM y WHERE n < 2010) SELECT n FROM y WHERE n NOT IN (SELECT Year FROM {t})
WITH RECURSIVE c AS (SELECT 1 n UNION ALL SELECT n + 1 FROM c) SELECT COUNT(*) FROM c
WITH RECURSIVE c AS (SELECT 1 n, 'a' s UNION ALL SELECT n + 1, CONCAT(s, 'a') FROM c WHERE n < 4) SELECT * FROM c
WITH RECURSIVE c AS (SELECT 1 n, CAST('a' AS CHAR(20)) s UNION ALL SELECT n + 1, CONCAT(s, n) FROM c WHERE n < 4) SELECT * FROM c
WITH RECURSIVE d AS (SELECT DATE('2020-02-27') x UNION ALL SELECT x + INTERVAL 1 DAY FROM d WHERE x < '2020-03-02') SELECT x, DAYNAME(x) FROM d
WITH c AS (SELECT 1 n UNION ALL SELECT n + 1 FROM c WHERE n < 3) SELECT * FROM c
WITH RECURSIVE c AS (SELECT 1 n UNION ALL SELECT MAX(n) + 1 FROM c WHERE n < 3) SELECT * FROM c
WITH a(x, y) AS (SELECT Title FROM {t}) SELECT * FROM a
SELECT Title, LENGTH(Platform) - LENGTH(REPLACE(Platform, ',', '')) + 1 n FROM {t} ORDER BY n DESC, Title LIMIT 2
SELECT Title FROM {t} WHERE FIND_IN_SET('xbox', REPLACE(Platform, ' , ', ','))
SELECT j.p FROM {t}, JSON_TABLE(CONCAT('["', REPLACE(Platform, ' , ', '","'), '"]'), '$[*]' COLUMNS (p VARCHAR(50) PATH '$')) j
SELECT JSON_UNQUOTE(JSON_EXTRACT(CONCAT('["', REPLACE(Platform, ' , ', '","'), '"]'), '$[0]')) FROM {t} LIMIT 4
SELECT JSON_LENGTH(CONCAT('["', REPLACE(Platform, ' , ', '","'), '"]')) FROM {t}
SELECT j->>'$.t', j->'$.y' FROM (SELECT JSON_OBJECT('t', Title, 'y', Year) j FROM {t}) x LIMIT 2
SELECT JSON_EXTRACT(Title, '$.a') FROM {t}
SELECT JSON_VALID(Year), JSON_VALID(Title) FROM {t} LIMIT 2
SELECT SPLIT_PART(Platform, ',', 1) FROM {t}
-- std-58
SELECT Driver FROM {t} WHERE Pos + 0 = (SELECT Pos + 1 FROM {t} WHERE Driver = 'Jim Clark')
SELECT Driver FROM {t} WHERE Pos = (SELECT Pos FROM {t} WHERE Entrant LIKE '%Team%')
SELECT Driver FROM {t} WHERE Pos IN (SELECT Pos FROM {t} ORDER BY Grid LIMIT 3)
SELECT Driver FROM (SELECT * FROM {t})
SELECT Driver FROM {t} WHERE Pos IN (SELECT Pos, Grid FROM {t})
SELECT Constructor, MIN(CAST(Pos AS UNSIGNED)) FROM {t} WHERE Pos RLIKE '^\\d+$' GROUP BY Constructor ORDER BY 2
SELECT Driver FROM {t} WHERE Pos REGEXP '^\d+$'
SELECT Driver FROM {t} WHERE `Time/Retired` REGEXP '+ 1'
SELECT Driver FROM {t} WHERE `Time/Retired` REGEXP '(Lap'
SELECT REGEXP_REPLACE(Driver, '^(\\w+) (.*)$', '$2, $1'), REGEXP_INSTR(Driver, '[aeiou]', 1, 2), REGEXP_LIKE(Driver, '^j', 'c') FROM {t} LIMIT 4
SELECT REGEXP_SUBSTR(`Time/Retired`, '[0-9]+', 1, 2), REGEXP_REPLACE(Driver, '[[:upper:]]', '_', 1, 1, 'c') FROM {t} LIMIT 4
SELECT Driver FROM {t} WHERE Entrant REGEXP '[[:<:]]Team[[:>:]]'
SELECT Driver FROM {t} WHERE Entrant REGEXP '\\bteam\\b' AND Driver REGEXP '^\\p{L}+ \\p{L}+$'
SELECT REGEXP_EXTRACT(Driver, 'a') FROM {t}
SELECT Time/Retired FROM {t}
SELECT Driver FROM {t} a, {t} b WHERE a.Pos = b.Grid
SELECT a.Driver FROM {t} a FULL OUTER JOIN {t} b ON a.Pos = b.Grid
SELECT DISTINCT Constructor FROM {t} ORDER BY Grid
SELECT Constructor, ROW_NUMBER() OVER (PARTITION BY Constructor ORDER BY Pos + 0) r, Grid FROM {t} ORDER BY Constructor, r LIMIT 20
SELECT rn FROM (SELECT Driver, ROW_NUMBER() OVER () rn FROM {t}) x WHERE Driver LIKE '%Hill'
-- std-65
SELECT System FROM {t}
SELECT `System`, SUBSTRING_INDEX(`Uplink (MHz)`, '–', -1) - SUBSTRING_INDEX(`Uplink (MHz)`, '–', 1) FROM {t} LIMIT 4
SELECT CAST(SUBSTRING_INDEX(`Uplink (MHz)`, '–', -1) AS DECIMAL(7,1)) / CAST(Band AS DECIMAL(6,2)) FROM {t} LIMIT 4
SHOW FULL COLUMNS FROM {t}
SHOW CREATE TABLE {t}
SHOW COLUMNS FROM {t} LIKE '%link%'
SELECT COLUMN_NAME, DATA_TYPE, ORDINAL_POSITION FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() ORDER BY 3
SHOW INDEX FROM {t}
SELECT rowid FROM {t}
PRAGMA table_info({t})
SELECT @@sql_mode
SET sql_mode = ''
SET SESSION sql_mode = (SELECT REPLACE(@@sql_mode, 'ONLY_FULL_GROUP_BY', ''))
SET SESSION group_concat_max_len = 100000
SET SQL_SAFE_UPDATES = 0
-- std-85
SELECT Name FROM {t} ORDER BY CAST(REPLACE(Height, ' m', '') AS DECIMAL(6,2)) DESC, Name LIMIT 1 OFFSET 1
SELECT FLOOR(`Year built` / 10) * 10 decade, COUNT(*) FROM {t} GROUP BY decade ORDER BY decade
SELECT CONCAT(CAST(`Year built` AS UNSIGNED) DIV 10 * 10, 's') d, ROUND(AVG(Height), 2) FROM {t} GROUP BY 1 ORDER BY 1
SELECT CASE WHEN Height + 0 > 100 THEN 'tall' WHEN Height + 0 > 70 THEN 1 END k, COUNT(*) FROM {t} GROUP BY k ORDER BY k
SELECT Country FROM {t} GROUP BY Country HAVING COUNT(*) = (SELECT MAX(c) FROM (SELECT COUNT(*) c FROM {t} GROUP BY Country) z)
SELECT MAX(COUNT(*)) FROM {t} GROUP BY Country
SELECT Country FROM {t} GROUP BY Country HAVING Height > 50
SELECT Country, ANY_VALUE(Town) FROM {t} GROUP BY Country ORDER BY Country
SELECT Height + 0 h FROM {t} WHERE h > 100
SELECT Name FROM {t} a WHERE NOT EXISTS (SELECT 1 FROM {t} b WHERE b.Country = a.Country AND b.Height + 0 > a.Height + 0) ORDER BY 1
SELECT LENGTH(GROUP_CONCAT(Name, Remarks, Town)) FROM {t}
SELECT SUBSTRING_INDEX(GROUP_CONCAT(Town ORDER BY Height + 0 DESC, Town), ',', 1) FROM {t} GROUP BY Country
UPDATE {t} SET Height = CONCAT(Height + 1, ' m') WHERE Town = 'Kaprun'
UPDATE {t} SET Height = CONCAT(CAST(REPLACE(Height, ' m', '') AS DECIMAL(6,1)) * 1.1, ' m') WHERE Town = 'Kaprun'
-- std-110
SELECT `2009` - `2005`, REPLACE(`2009`, ',', '') - REPLACE(`2005`, ',', '') FROM {t} LIMIT 3
SELECT (CAST(REPLACE(`2009`, ',', '') AS DECIMAL(12,2)) - CAST(REPLACE(`2005`, ',', '') AS DECIMAL(12,2))) / CAST(REPLACE(`2005`, ',', '') AS DECIMAL(12,2)) * 100 FROM {t} LIMIT 4
SELECT '2005' y, `2005` v FROM {t} WHERE `million CZK` = 'operating profit' UNION ALL SELECT 2006, `2006` + 0 FROM {t} WHERE `million CZK` = 'Operating profit' ORDER BY v DESC
(SELECT `2005` FROM {t} ORDER BY 1 LIMIT 1) UNION (SELECT `2006` FROM {t} ORDER BY 1 DESC LIMIT 1)
SELECT `2005` FROM {t} LIMIT 1 UNION SELECT `2006` FROM {t}
SELECT `2005`, `2006` FROM {t} UNION SELECT `2007` FROM {t}
SELECT `2005` FROM {t} UNION SELECT `2006` FROM {t} ORDER BY `2006`
SELECT `2005` FROM {t} EXCEPT ALL SELECT `2006` FROM {t}
SELECT 1 UNION SELECT 2.50 UNION SELECT NULL ORDER BY 1
SELECT [million CZK] FROM {t}
SELECT "million CZK" FROM {t} LIMIT 2
SELECT TOP 1 * FROM {t}
UPDATE {t} SET `2009` = FORMAT(REPLACE(`2009`, ',', '') * 2, 0) WHERE `million CZK` = 'Operating revenues'
-- std-117
SELECT STR_TO_DATE(Date, '%M %d') FROM {t} LIMIT 2
SELECT MONTH(STR_TO_DATE(Date, '%M %e')), DAY(STR_TO_DATE(Date, '%M %e')) FROM {t} LIMIT 2
SELECT STR_TO_DATE(CONCAT(Date, ' 2001'), '%M %e %Y') d FROM {t} ORDER BY d DESC LIMIT 2
SELECT SUM(CASE WHEN Home = 'Detroit' THEN CAST(SUBSTRING_INDEX(Score, '–', -1) AS UNSIGNED) ELSE CAST(SUBSTRING_INDEX(Score, '–', 1) AS UNSIGNED) END) FROM {t}
SELECT MAX(ABS(CAST(SUBSTRING_INDEX(Score, ' – ', 1) AS SIGNED) - CAST(SUBSTRING_INDEX(Score, ' – ', -1) AS SIGNED))) FROM {t}
WITH g AS (SELECT Home, ROW_NUMBER() OVER () n FROM {t}), s AS (SELECT Home, n - ROW_NUMBER() OVER (PARTITION BY Home ORDER BY n) k FROM g) SELECT MAX(c) FROM (SELECT COUNT(*) c FROM s GROUP BY Home, k) x
SELECT Date FROM (SELECT Date, @r := @r + 1 n FROM {t}, (SELECT @r := 0) i) x ORDER BY n DESC LIMIT 1
SELECT Date FROM {t} ORDER BY FIELD(SUBSTRING_INDEX(Date, ' ', 1), 'October', 'November'), SUBSTRING_INDEX(Date, ' ', -1) + 0 DESC LIMIT 3
SELECT Visitor || ' at ' || Home FROM {t} LIMIT 2
SELECT COUNT(*) FILTER (WHERE Home = 'Detroit') FROM {t}
SELECT COUNT(DISTINCT Home, Visitor), COUNT(DISTINCT LEAST(Home, Visitor), GREATEST(Home, Visitor)) FROM {t}
SELECT COUNT(Home, Visitor) FROM {t}
SELECT * FROM {t} LIMIT (SELECT COUNT(*) - 1 FROM {t}), 1
-- std-166
SELECT CAST(Date AS DATE), CAST(Date AS DATETIME), YEAR(Date) FROM {t} LIMIT 4
SELECT Date FROM {t} WHERE Date >= DATE '2005-06-01' ORDER BY 1
SELECT DATE_ADD(Date, INTERVAL 1 YEAR), LAST_DAY(Date), QUARTER(Date), WEEK(Date), WEEKDAY(Date), DAYOFYEAR(Date) FROM {t} LIMIT 4
SELECT EXTRACT(YEAR_MONTH FROM Date), YEARWEEK(Date, 1), TO_DAYS(Date), UNIX_TIMESTAMP(Date) IS NULL FROM {t} LIMIT 3
SELECT STR_TO_DATE(Date, '%Y-%m') FROM {t} LIMIT 2
SELECT DATEDIFF(day, Date, '2006-01-01') FROM {t}
SELECT strftime('%Y', Date) FROM {t}
SELECT DATE_SUB('2020-03-31', INTERVAL 1 MONTH), ADDDATE('2020-01-01', 40), SUBDATE(DATE('2020-01-01'), INTERVAL 2 HOUR), '2020-01-01' + INTERVAL '1-2' YEAR_MONTH
SELECT MAKEDATE(2020, 60), FROM_DAYS(737000), PERIOD_DIFF(202003, 201911), TIMESTAMPADD(DAY, 3, '2020-02-27'), TIMESTAMPDIFF(MONTH, '2020-01-31', '2020-02-29')
SELECT CAST('2020-02-30' AS DATE), CAST('20200229' AS DATE), CAST(20200229 AS DATE), CONVERT('2020/2/3 4:5:6', DATETIME), CAST('12:30' AS TIME), CAST('1999' AS YEAR)
SELECT Link FROM {t} WHERE Link LIKE '[ _ ]' AND Location NOT LIKE '%\_%' ESCAPE '\\' LIMIT 3
-- std-208
SELECT Name, TIME_TO_SEC(CONCAT('00:', Time)) FROM {t} LIMIT 3
SELECT STR_TO_DATE(Time, '%i:%s.%f') FROM {t} LIMIT 3
SELECT CAST(Time AS TIME), CAST(CONCAT('0:', Time) AS TIME(2)) FROM {t} LIMIT 3
SELECT SUBSTRING_INDEX(Time, ':', 1) * 60 + SUBSTRING_INDEX(Time, ':', -1) FROM {t} LIMIT 3
SELECT SEC_TO_TIME(AVG(CAST(SUBSTRING_INDEX(Time, ':', 1) AS SIGNED) * 60 + CAST(SUBSTRING_INDEX(Time, ':', -1) AS DECIMAL(5,2)))) FROM {t}
SELECT TIMEDIFF(CONCAT('00:', MAX(Time)), CONCAT('00:', MIN(Time))) FROM {t} WHERE Time LIKE '_:%'
SELECT TIME_FORMAT(SEC_TO_TIME(3725), '%H:%i:%s'), ADDTIME('01:00:00', '00:30:15'), MAKETIME(1, 2, 3), HOUR('25:10:00'), MINUTE('1:55.45')
SELECT Name FROM {t} WHERE `Rank` = '' OR `Rank` IS NULL
SELECT Name FROM {t} ORDER BY NULLIF(`Rank`, '') + 0 NULLS LAST
SELECT Name FROM {t} ORDER BY NULLIF(`Rank`, '') IS NULL, `Rank` + 0, Name LIMIT 3
SELECT COUNT(*) FROM {t} WHERE `Rank` NOT IN (SELECT NULLIF(`Rank`, '') FROM {t} WHERE Name LIKE 'R%')
SELECT SUM(`Rank`), AVG(`Rank`), MAX(`Rank`), GROUP_CONCAT(Name), COUNT(*), BIT_OR(1) FROM {t} WHERE 0
SELECT NULL <=> NULL, NULL = NULL, 1 IN (2, NULL), CONCAT('a', NULL), CONCAT_WS('-', NULL, 'a'), GREATEST(1, NULL), NULL AND 0, NULL XOR 1, ISNULL(1 / 0)
SELECT ISNULL(Name, 'x') FROM {t}
SELECT IFNULL(NULL, 1.50), COALESCE(NULL, 1, 2.5), IF(1, 1, 'a'), NULLIF(1.0, 2), CASE WHEN 1 THEN 1 ELSE 2.25 END, IFNULL(1, 1e0)
-- std-243
SELECT Player, CAST(`To par` AS SIGNED), CAST(REPLACE(`To par`, '–', '-') AS SIGNED) FROM {t} LIMIT 4
SELECT CAST(REPLACE(`To par`, '–', '-') AS UNSIGNED) FROM {t} LIMIT 3
SELECT Country, SUM(CAST(REPLACE(`Money ( $ )`, ',', '') AS UNSIGNED)) s FROM {t} GROUP BY Country ORDER BY s DESC
SELECT CAST(`Money ( $ )` AS INT) FROM {t}
SELECT CAST(Place AS INTEGER) FROM {t}
SELECT CAST(Place AS NUMERIC(5,1)) FROM {t}
SELECT CAST(Place AS VARCHAR(5)) FROM {t}
SELECT Place::int FROM {t}
SELECT TRY_CAST(Place AS SIGNED) FROM {t}
SELECT CONVERT(Place, UNSIGNED INT), CONVERT(Player, CHAR(4)), CONVERT(Player USING utf8mb4), CONVERT(Score, DECIMAL(3,2)), CAST(Place AS REAL) FROM {t} LIMIT 4
SELECT CAST(Place AS DECIMAL(2,5)) FROM {t}
SELECT CAST(Player AS BINARY), CAST(Player AS BINARY(3)), CAST(Player AS NCHAR) FROM {t} LIMIT 1
SELECT CAST(2.5 AS SIGNED), CAST('2.5' AS SIGNED), CAST(2.5e0 AS SIGNED), CAST(-2.5 AS DECIMAL), CAST('1e3' AS SIGNED), CAST('1e3' AS DECIMAL(8,1)), CAST(' 12 ' AS UNSIGNED), CAST(1.10 AS CHAR)
SELECT ROUND(2.5), ROUND(2.5e0), ROUND('2.5'), ROUND(1234.567, -2), ROUND(1.005, 2), ROUND(15, -1), ROUND(1.5, 4), TRUNCATE(-1.999, 2), SIGN(-0.1)
SELECT 1 / 3, 1.0 / 3, 2 / 3 * 3, 10 / 4.00, 1e0 / 3, 7 DIV 2.0, -7 % 3, 7.5 % 2, 0.1 + 0.2, 1.5 * 1.25, 1 / 3 / 3
SELECT 9223372036854775807 + 1
SELECT 123456789012345678 * 1.0, 99999999999999999999 + 1
SELECT '10' > 9, '10' > '9', 'a' = 0, '1a' = 1, 'a ' = 'a', 'ß' = 'ss', 'a' < 'B', TRUE + '1.5', '' = 0, '0x10' + 0
SELECT INSERT(Player, 2, 3, '*'), REVERSE(Player), REPEAT('-', 2), RPAD(Player, 4, '.'), MID(Player, -3, 2), POSITION('p' IN Player), STRCMP(Player, 'nick price'), ELT(2, 'a', 'b') FROM {t} LIMIT 2
SELECT SUBSTRING(Player FROM 2 FOR 3), SUBSTR(Player, 0, 2), LEFT(Player, -1), REPLACE(Player, 'nick', 'x'), LOCATE('P', Player, 7), SPACE(2), BIT_LENGTH(Player) FROM {t} LIMIT 2
SELECT SOUNDEX(Player), MD5(Player), CRC32(Player), TO_BASE64(Player) FROM {t} LIMIT 2
SELECT Player FROM {t} WHERE Player SOUNDS LIKE 'Nik Prise'
SELECT CONV('ff', 16, 10), BIN(5), OCT(8), HEX(255), 5 & 3, 5 | 3, 5 ^ 3, 1 << 4, BIT_COUNT(7), PI(), DEGREES(PI())
SELECT LEN(Player) FROM {t}
SELECT Player FROM {t} WHERE Player ILIKE '%nick%'
SELECT Player FROM {t} WHERE MATCH(Player) AGAINST('Nick')
SELECT ROUND(Place, 1, 2) FROM {t}
SELECT CONCAT() FROM {t}
SELECT SUM (Place) FROM {t}
-- std-250
SELECT House FROM {t} WHERE House LIKE 'abele%'
SELECT House FROM {t} WHERE House LIKE BINARY 'abel%'
SELECT House FROM {t} ORDER BY House COLLATE utf8mb4_bin DESC LIMIT 5
SELECT House FROM {t} WHERE House COLLATE utf8mb4_0900_as_ci = 'abelé'
SELECT House FROM {t} WHERE House COLLATE utf8mb4_general_ci = 'abele '
SELECT House FROM {t} WHERE House COLLATE utf8_general_ci = 'abele'
SELECT House FROM {t} WHERE House = 'abele' COLLATE NOCASE
SELECT Cuvee FROM {t} LIMIT 1
SELECT COUNT(DISTINCT BINARY Location), COUNT(DISTINCT Location), MAX(Location), MIN(Cuvée) FROM {t}
SELECT UPPER(Cuvée), INSTR(House, 'ele'), LOCATE('E', House), CHARSET(House), COLLATION(House) FROM {t} LIMIT 2
SELECT House FROM {t} WHERE LENGTH(House) <> CHAR_LENGTH(House) AND House <> CONVERT(House USING ascii)
SELECT * FROM wine_houses LIMIT 1
SELECT Wine_Houses.House FROM {t} w
SELECT w.* , 1 FROM {t} w ORDER BY 7
TABLE {t} ORDER BY House LIMIT 1
-- std-257
SELECT STR_TO_DATE(`Original air date`, '%M%d,%Y') FROM {t} LIMIT 3
SELECT STR_TO_DATE(`Original air date`, '%M %d, %Y') FROM {t} LIMIT 3
SELECT REGEXP_REPLACE(`Original air date`, '([A-Za-z]+)([0-9]+),', '\\1 \\2, ') FROM {t} LIMIT 2
SELECT `Directed by`, JSON_ARRAYAGG(`Series #`) FROM {t} GROUP BY 1 ORDER BY 1 LIMIT 4
SELECT `Directed by`, COUNT(*) FROM {t} GROUP BY `Directed by` ORDER BY COUNT(*) DESC LIMIT 3
SELECT Title FROM {t} ORDER BY `Series #` + 0 FETCH FIRST 1 ROWS ONLY
SELECT Title FROM {t} WHERE Title LIKE ANY ('%a%', '%b%')
SELECT DISTINCT ON (`Directed by`) Title FROM {t}
-- std-299
INSERT INTO {t} VALUES ('A', 'B', 'C', 3,500)
INSERT INTO {t} (Team, Capacity) VALUES ('A', 3500.50), ('B', 1e3), ('C', 007), ('D', TRUE), ('E', DEFAULT)
INSERT INTO {t} SET Team = 'A', Capacity = FORMAT(12000, 0)
INSERT INTO {t} (Team, Team) VALUES ('A', 'B')
INSERT INTO {t} ('Team') VALUES ('A')
INSERT INTO {t} (Team) VALUES (Yale)
INSERT INTO {t} (Team) SELECT 'Z' FROM DUAL WHERE NOT EXISTS (SELECT 1 FROM {t} WHERE Team = 'Z')
INSERT INTO {t} (Team, Capacity) VALUES ('Z', (SELECT MAX(Capacity) FROM {t}))
INSERT INTO {t} (Team) VALUES ('Z') AS n ON DUPLICATE KEY UPDATE Team = n.Team
INSERT INTO {t} (Team) VALUES ('Z') RETURNING Team
REPLACE INTO {t} (Team) VALUES ('Brown Bears')
UPDATE {t} SET Capacity = '1' AND Stadium = 'x' WHERE Team = 'Brown Bears'
UPDATE {t} SET Capacity = '0' WHERE Capacity = (SELECT MAX(Capacity) FROM {t})
UPDATE {t} SET Capacity = '0' WHERE Capacity = (SELECT m FROM (SELECT MAX(Capacity) m FROM {t}) x)
UPDATE {t} a JOIN (SELECT Capacity, COUNT(*) n FROM {t} GROUP BY Capacity) b USING (Capacity) SET a.Stadium = b.n
UPDATE {t} SET Stadium = 'x' ORDER BY Team DESC LIMIT 2
UPDATE IGNORE {t} SET Capacity = Capacity + 1
UPDATE {t} SET Capacity = CASE WHEN Team LIKE 'B%' THEN REPLACE(Capacity, ',', '') / 3 ELSE Capacity END
WITH b AS (SELECT Team FROM {t} ORDER BY Team LIMIT 2) DELETE FROM {t} WHERE Team IN (SELECT Team FROM b)
DELETE a FROM {t} a JOIN {t} b ON a.Capacity = b.Capacity AND a.Team > b.Team
DELETE * FROM {t}
DELETE FROM {t} WHERE Capacity < 3000
DELETE FROM {t} WHERE Team = 'Brown Bears' LIMIT 1;
SELECT ROW_COUNT() IS NOT NULL
SHOW WARNINGS
START TRANSACTION
CREATE INDEX i ON {t} (Team)
ALTER TABLE {t} ADD COLUMN id INT AUTO_INCREMENT PRIMARY KEY
CREATE TEMPORARY TABLE big AS SELECT Team, CAST(REPLACE(Capacity, ',', '') AS SIGNED) c FROM {t}
SELECT Team FROM {t} WHERE Capacity BETWEEN 1,000 AND 5,000
SELECT COUNT(*) FROM Team Information
SELECT 1; SELECT 2
-- std-96
SELECT Nation FROM {t} WHERE CAST(Total AS SIGNED) > (SELECT AVG(CAST(Total AS SIGNED)) FROM {t}) ORDER BY Nation
SELECT Nation, RANK() OVER (ORDER BY CAST(Bronze AS UNSIGNED) DESC) r FROM {t} ORDER BY r, Nation LIMIT 6
SELECT Nation, ROUND(CAST(Gold AS DECIMAL(10,2)) / SUM(CAST(Gold AS DECIMAL(10,2))) OVER () * 100, 2) FROM {t} LIMIT 5
SELECT Nation, SUM(CAST(Total AS SIGNED)) OVER (ORDER BY CAST(`Rank` AS SIGNED), Nation ROWS UNBOUNDED PRECEDING) FROM {t} LIMIT 6
SELECT COUNT(*) FROM {t} WHERE Gold + Silver + Bronze <> Total
SELECT Nation, 3 * Gold + 2 * Silver + Bronze AS pts FROM {t} HAVING pts > 20 ORDER BY pts DESC
SELECT a.Gold - b.Gold FROM {t} a CROSS JOIN {t} b WHERE a.Nation = 'China' AND b.Nation = 'Japan'
SELECT (SELECT CAST(Total AS SIGNED) FROM {t} WHERE Nation = 'China') / (SELECT CAST(Total AS SIGNED) FROM {t} WHERE Nation = 'Japan')
SELECT Nation FROM {t} WHERE Silver + 0 > SOME (SELECT Gold + 5 FROM {t}) ORDER BY 1
SELECT RANK() OVER (ORDER BY Gold) - ROW_NUMBER() OVER (ORDER BY Nation) FROM {t}
SELECT AVG(DISTINCT CAST(Gold AS SIGNED)), SUM(DISTINCT Gold), STDDEV_POP(Total) / AVG(Total) FROM {t}
SELECT 'Gold' m, SUM(Gold) s FROM {t} UNION ALL SELECT 'Silver', SUM(CAST(Silver AS SIGNED)) FROM {t} ORDER BY s DESC
SELECT Nation, MAX(Gold + 0) OVER () - Gold FROM {t} WHERE Nation != 'Total' LIMIT 3
SELECT Nation FROM {t} ORDER BY Gold + 0 DESC LIMIT -1
UPDATE {t} t JOIN (SELECT Nation, RANK() OVER (ORDER BY Total + 0 DESC) r FROM {t}) x ON t.Nation = x.Nation SET t.`Rank` = x.r
UPDATE {t} SET Gold = Silver, Silver = Gold WHERE Nation = 'China'
-- std-103
SELECT Award, SUM(Result = 'Won') won, COUNT(*) n, ROUND(SUM(Result = 'Won') / COUNT(*) * 100, 1) FROM {t} GROUP BY Award ORDER BY Award
SELECT Year, GROUP_CONCAT(DISTINCT Result) FROM {t} GROUP BY Year
SELECT Result, GROUP_CONCAT(LEFT(Nominee, 6) SEPARATOR '; ') FROM {t} GROUP BY Result
SELECT Result, GROUP_CONCAT(LEFT(Nominee, 4), ':', Year ORDER BY Year DESC) FROM {t} GROUP BY Result
SELECT Award, COUNT(CASE WHEN Result LIKE 'won' THEN 1 END) FROM {t} GROUP BY Award HAVING COUNT(DISTINCT Category) > 2
SELECT Nominee FROM {t} WHERE Result = 'Won' EXCEPT SELECT Nominee FROM {t} WHERE Result = 'Nominated' ORDER BY 1
SELECT Award, Result, COUNT(*) FROM {t} GROUP BY Award, Result WITH ROLLUP
SELECT * FROM (SELECT Award, Nominee, ROW_NUMBER() OVER (PARTITION BY Award ORDER BY Year) n FROM {t}) x WHERE n = 1
WITH c AS (SELECT Nominee, COUNT(*) n FROM {t} GROUP BY Nominee) SELECT Nominee FROM c WHERE n = (SELECT MAX(n) FROM c)
WITH c AS (SELECT Award, RANK() OVER (ORDER BY COUNT(*) DESC) r FROM {t} GROUP BY Award) SELECT Award FROM c WHERE r = 1
SELECT Award, Category FROM {t} GROUP BY Award
SELECT Award FROM {t} WHERE COUNT(*) > 1 GROUP BY Award
SELECT EXISTS(SELECT * FROM {t} WHERE Nominee LIKE '%cooke%'), IF(COUNT(*) > 30, 'yes', 'no') FROM {t}
SELECT COUNT(DISTINCT *) FROM {t}
-- std-131
SELECT School FROM {t} ORDER BY CONVERT(REPLACE(Size, ',', ''), UNSIGNED) DESC LIMIT 1
SELECT AVG(CAST(REPLACE(Size, ',', '') AS DECIMAL)), MAX(CAST(Size AS DECIMAL(8,2))) FROM {t}
SELECT School, Size FROM {t} WHERE Size > 1000
SELECT School FROM {t} WHERE Size > '1000' ORDER BY Size LIMIT 4
SELECT REGEXP_SUBSTR(`IHSAA Class (Football)`, '\\d[A-Z]', 1, 2), SUBSTRING_INDEX(SUBSTRING_INDEX(`IHSAA Class (Football)`, '(', -1), ')', 1) FROM {t} LIMIT 3
SELECT {t}.`School Corp.` FROM {t} LIMIT 2
SELECT 2024 - `Year Joined`, 2024 - CAST(LEFT(`Year Joined`, 4) AS UNSIGNED), CAST(`Year Joined` AS YEAR) + 1 FROM {t} LIMIT 3
SELECT INTERVAL(REPLACE(Size, ',', ''), 500, 1000, 2000) b, COUNT(*) FROM {t} GROUP BY b ORDER BY b
SELECT ROUND(CAST(REPLACE(Size, ',', '') AS SIGNED), -2), CEILING(REPLACE(Size, ',', '') / 100) FROM {t} LIMIT 4
SELECT CONCAT(UPPER(LEFT(Mascot, 1)), LOWER(SUBSTRING(Mascot, 2))), INITCAP(School) FROM {t}
SELECT School FROM {t} WHERE `Other Conferences` NOT LIKE 'none%' AND School NOT BETWEEN 'A' AND 'M' ORDER BY 1
-- std-152
SELECT Name FROM {t} ORDER BY STR_TO_DATE(`Listing date`, '%M %d, %Y') IS NULL, STR_TO_DATE(`Listing date`, '%M %d, %Y'), Name LIMIT 2
SELECT YEAR(STR_TO_DATE(`Listing date`, '%M %e, %Y')) y, COUNT(*) FROM {t} GROUP BY y HAVING COUNT(*) > 1 ORDER BY y
SELECT COUNT(*) FROM {t} WHERE STR_TO_DATE(`Listing date`, '%M %d, %Y') < STR_TO_DATE('1/1/1980', '%m/%d/%Y')
SELECT COUNT(*) FROM {t} WHERE STR_TO_DATE(`Listing date`, '%M %d, %Y') < 1980
SELECT COUNT(*) FROM {t} WHERE STR_TO_DATE(`Listing date`, '%M %d, %Y') < '1980'
SELECT COUNT(*) FROM {t} WHERE STR_TO_DATE(`Listing date`, '%M %d, %Y') LIKE '198%'
SELECT COALESCE(STR_TO_DATE(`Listing date`, '%d %M %Y'), STR_TO_DATE(`Listing date`, '%M %d, %Y')), IFNULL(STR_TO_DATE(`Listing date`, '%M %d, %Y'), 'none') FROM {t} LIMIT 3
SELECT DATEDIFF(d, LAG(d) OVER (ORDER BY d)) FROM (SELECT STR_TO_DATE(`Listing date`, '%M %d, %Y') d FROM {t}) x
SELECT DATE_FORMAT(STR_TO_DATE(`Listing date`, '%M %d, %Y'), '%Y-%m') ym FROM {t} ORDER BY ym DESC LIMIT 3
SELECT FROM_DAYS(AVG(TO_DAYS(STR_TO_DATE(`Listing date`, '%M %d, %Y')))) FROM {t}
SELECT EXTRACT(QUARTER FROM STR_TO_DATE(`Listing date`, '%M %d, %Y')), DAYOFWEEK(STR_TO_DATE(`Listing date`, '%M %d, %Y')) FROM {t} LIMIT 3
SELECT TO_DATE(`Listing date`, 'Month DD, YYYY') FROM {t}
SELECT DATE_TRUNC('year', `Listing date`) FROM {t}
SELECT STR_TO_DATE(`Listing date`, '%B %d, %Y') FROM {t} LIMIT 1
SELECT City, COUNT(*) * 100.0 / (SELECT COUNT(*) FROM {t}) FROM {t} GROUP BY City ORDER BY 2 DESC, 1 LIMIT 3
SELECT Location + 0, Location REGEXP '^[0-9]+ .* (Street|St\\.?)$' FROM {t} LIMIT 6
UPDATE {t} SET `Listing date` = DATE_FORMAT(STR_TO_DATE(`Listing date`, '%M %d, %Y'), '%d/%m/%Y') WHERE City = 'Bronson'
DELETE FROM {t} WHERE STR_TO_DATE(`Listing date`, '%Y-%m-%d') < '1980-01-01'
-- std-159
SELECT Title FROM {t} WHERE 2010 BETWEEN LEFT(Year, 4) AND RIGHT(Year, 4)
SELECT SUM(CAST(REGEXP_SUBSTR(Notes, '[0-9]+(?= episode)') AS UNSIGNED)) FROM {t}
SELECT Title FROM {t} WHERE Title = 'What''s Up Warthogs!' OR Title = "Majority Rules!"
SELECT REGEXP_REPLACE(Title, '[^[:alnum:] ]', ''), REGEXP_REPLACE(Role, '\\s+', '_'), REGEXP_INSTR(Year, '[–-]') FROM {t} LIMIT 3
SELECT Title FROM {t} WHERE Notes REGEXP '(?i)MAIN|recurring' AND NOT REGEXP_LIKE(Role, '^z', 'i')
SELECT Title FROM {t} WHERE Year REGEXP '[^\\x00-\\x7F]'
SELECT Title FROM {t} WHERE Year REGEXP '\\u2013'
SELECT Title FROM {t} WHERE Notes REGEXP '*episode'
SELECT Title FROM {t} WHERE Notes REGEXP 'e{2,1}'
SELECT Title FROM {t} WHERE Title RLIKE BINARY '^M'
SELECT REGEXP_COUNT(Title, 'a') FROM {t}
SELECT Title FROM {t} WHERE Notes SIMILAR TO '%a%'
SELECT CHAR_LENGTH(Title) l, Title FROM {t} ORDER BY l DESC, Title LIMIT 2
SELECT Year, LEAD(Title) OVER (ORDER BY Year) FROM {t}
-- std-180
SELECT Driver FROM {t} WHERE Time = (SELECT MIN(Time) FROM {t} WHERE Time LIKE '_:__')
SELECT TIME_TO_SEC(Time), TIME_TO_SEC(STR_TO_DATE(Time, '%i:%s')), TIME(Time) FROM {t} LIMIT 3
SELECT SEC_TO_TIME(SUM(TIME_TO_SEC(STR_TO_DATE(Time, '%i:%s')))), AVG(TIME_TO_SEC(CONCAT('0:', Time))) FROM {t}
SELECT Gap + 0, CAST(Gap AS SIGNED), CAST(REPLACE(Gap, '+ ', '') AS DECIMAL(4,1)), CAST(Gap AS DOUBLE) FROM {t} LIMIT 5
SELECT Constructor, FIRST_VALUE(Driver) OVER (PARTITION BY Constructor ORDER BY Pos + 0) FROM {t} ORDER BY Pos + 0 LIMIT 8
SELECT DISTINCT Constructor, COUNT(*) OVER (PARTITION BY Constructor) FROM {t} ORDER BY 2 DESC, 1
SELECT Driver, (SELECT COUNT(*) FROM {t} b WHERE b.Constructor = a.Constructor AND b.Pos + 0 < a.Pos + 0) FROM {t} a LIMIT 8
SELECT a.Driver FROM {t} a LEFT JOIN {t} b ON a.Pos = b.No WHERE b.No IS NULL ORDER BY 1
SELECT No FROM 1952_British_Grand_Prix_0 WHERE No % 2 = 1 AND Pos < 10
SELECT SUM(Pos) OVER (ORDER BY Pos + 0 ROWS BETWEEN 1 FOLLOWING AND CURRENT ROW) FROM {t}
SELECT SUM(Pos) OVER (ORDER BY Pos + 0 ROWS BETWEEN UNBOUNDED FOLLOWING AND CURRENT ROW) FROM {t}
SELECT MIN(No + 0) OVER (ORDER BY Pos + 0 ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING), COUNT(*) OVER (w ROWS 2 PRECEDING) FROM {t} WINDOW w AS (ORDER BY Pos + 0) LIMIT 5
SELECT SUM(Pos) OVER (ORDER BY Pos GROUPS 1 PRECEDING) FROM {t}
SELECT Driver, RANK() OVER (ORDER BY Time) r FROM {t} HAVING r = 1
SELECT SUM(ROW_NUMBER() OVER ()) FROM {t}
SELECT ROW_NUMBER() FROM {t}
-- std-187
SELECT Country, COUNT(DISTINCT `Province / State`), GROUP_CONCAT(DISTINCT LEFT(City, 3) ORDER BY City SEPARATOR '/') FROM {t} GROUP BY Country
SELECT City FROM {t} WHERE Airport NOT LIKE CONCAT('%', City, '%') ORDER BY 1
SELECT City FROM {t} WHERE (Country, `Province / State`) = ('canada', 'alberta')
SELECT Country FROM {t} UNION SELECT UPPER(Country) FROM {t}
SELECT Country FROM {t} INTERSECT ALL SELECT 'Canada' UNION ALL SELECT 'x'
SELECT City FROM {t} MINUS SELECT Country FROM {t}
SELECT City FROM {t} ORDER BY City UNION SELECT Country FROM {t}
SELECT COUNT(*) FROM (SELECT City FROM {t} UNION SELECT Country FROM {t}) u
SELECT * FROM (SELECT City, City FROM {t}) x
SELECT COUNT(*) FROM {t} NATURAL JOIN (SELECT 'Canada' Country) c
SELECT City FROM {t} WHERE City LIKE '[A-C]%'
SELECT JSON_OBJECTAGG(City, Country) FROM {t} WHERE `Province / State` = 'Alberta'
SELECT JSON_CONTAINS(JSON_ARRAYAGG(City), '"Calgary"') FROM {t}
SELECT JSON_EXTRACT(JSON_ARRAY(City, Country), '$[1]') FROM {t} LIMIT 2
-- std-194
SELECT Title FROM {t} WHERE Cast LIKE '%Matt%'
SELECT TRIM(SUBSTRING_INDEX(SUBSTRING_INDEX(`Cast`, ',', n), ',', -1)) a, COUNT(*) c FROM {t} JOIN (SELECT 1 n UNION SELECT 2 UNION SELECT 3) k ON n <= 1 + LENGTH(`Cast`) - LENGTH(REPLACE(`Cast`, ',', '')) GROUP BY a ORDER BY c DESC, a LIMIT 4
WITH RECURSIVE k AS (SELECT 1 n UNION ALL SELECT n + 1 FROM k WHERE n < 5) SELECT n, (SELECT COUNT(*) FROM {t} WHERE CHAR_LENGTH(Title) DIV 5 = n) FROM k
WITH RECURSIVE f(a, b) AS (SELECT 0, 1 UNION ALL SELECT b, a + b FROM f WHERE b < 50) SELECT GROUP_CONCAT(a) FROM f
WITH RECURSIVE f AS (SELECT 1.0 x UNION ALL SELECT x / 2 FROM f WHERE x > 0.2) SELECT * FROM f
WITH RECURSIVE f AS (SELECT 1 x UNION SELECT x % 3 + 1 FROM f) SELECT * FROM f
WITH RECURSIVE f AS (SELECT 1 x UNION ALL SELECT x + 1 FROM f LIMIT 4) SELECT SUM(x) FROM f
WITH RECURSIVE f AS (SELECT x + 1 x FROM f) SELECT * FROM f
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a
WITH a AS (SELECT Genre g FROM {t}), b AS (SELECT g, COUNT(*) n FROM a GROUP BY g) SELECT AVG(n), MAX(n) - MIN(n) FROM b
SELECT Title FROM {t} WHERE Title = 4
SELECT Title FROM {t} WHERE Title
SELECT Genre, COUNT(*) FROM {t} GROUP BY Genre DESC
SELECT LOWER(Genre) Genre, COUNT(*) FROM {t} GROUP BY Genre ORDER BY 2 DESC, 1 LIMIT 3
-- std-201
SELECT MAX(CAST(SUBSTRING_INDEX(Notes, ' ', 1) AS DECIMAL(4,2))), MAX(Notes + 0), MAX(CAST(Notes AS FLOAT)) FROM {t}
SELECT CAST(Notes AS FLOAT) * 100, CAST(CAST(Notes AS FLOAT) AS CHAR), ROUND(Notes * 3.28084, 2) FROM {t} LIMIT 4
SELECT COUNT(*) FROM {t} WHERE CAST(Notes AS FLOAT) = 2.03
SELECT COUNT(*) FROM {t} WHERE Position IN (1, 2, 3)
SELECT COUNT(*) FROM {t} WHERE Position IN ('1st', 2)
SELECT CASE Position WHEN '1st' THEN 'gold' WHEN '2nd' THEN 'silver' ELSE NULL END m, COUNT(*) FROM {t} GROUP BY m ORDER BY m DESC
SELECT SUM(CASE WHEN Position = '1st' THEN 1.5 ELSE 0 END), MAX(CASE WHEN Position = 'x' THEN 1.5 ELSE 0 END) FROM {t}
SELECT CASE WHEN Year REGEXP '^[0-9]' THEN CAST(Notes AS DECIMAL(4,2)) ELSE 0 END FROM {t} LIMIT 3
SELECT IF(Year REGEXP '^[0-9]', CAST(Notes AS DECIMAL(4,2)), 0) FROM {t} LIMIT 3
SELECT COALESCE(SUM(CAST(Notes AS DECIMAL(4,2))), 0), IFNULL(AVG(Notes), 0) FROM {t} WHERE Year = '1800'
SELECT Year FROM {t} WHERE Venue = NULL OR Venue <> NULL
SELECT Year FROM {t} WHERE Venue IS DISTINCT FROM 'x'
SELECT NVL(Venue, 'x') FROM {t}
SELECT IIF(Year > 2000, 1, 0) FROM {t}
SELECT CAST(Year AS TEXT) FROM {t}
SELECT CONVERT(INT, Year) FROM {t}
-- std-229
SELECT `T Score` + `A Score` + `E Score` - `Pen.` FROM {t} LIMIT 6
SELECT AVG(CAST(Total AS DECIMAL(6,3))), SUM(CAST(`Pen.` AS DECIMAL(3,2))), AVG(CAST(Total AS DECIMAL(6,3)) / 3) FROM {t}
SELECT CAST(AVG(Total) AS DECIMAL(6,2)), CAST(AVG(Total) AS CHAR), CAST(AVG(Total) AS SIGNED), FORMAT(AVG(Total), 4) FROM {t}
SELECT COUNT(*) FROM {t} WHERE `T Score` = 8 AND `T Score` <> '8'
SELECT VARIANCE(CAST(Total AS DECIMAL(6,3))), ROUND(STD(Total), 4) FROM {t}
SELECT ROUND((Total - AVG(Total) OVER ()) / STDDEV(Total) OVER (), 3) FROM {t} LIMIT 4
SELECT CAST(Total AS DECIMAL(6,3)) * CAST(`Pen.` AS DECIMAL(3,2)), CAST(Total AS DECIMAL(6,3)) % 2, POWER(CAST(Total AS DECIMAL(6,3)), 2) FROM {t} LIMIT 3
SELECT FLOOR(CAST(Total AS DECIMAL(6,3))), CEIL(CAST(Total AS DECIMAL(30,3))), ABS(-CAST(Total AS DECIMAL(6,3))) FROM {t} LIMIT 2
SELECT ROUND(CAST(Total AS DECIMAL(6,1)), 3), TRUNCATE(CAST(Total AS DECIMAL(6,1)), 3), ROUND(7 / 2, 6) FROM {t} LIMIT 2
SELECT CORR(Total, `T Score`) FROM {t}
SELECT SQRT(-1), LN(0), 5 MOD 0, POW(2, -1), EXP(1), ROUND(-0.4), ROUND(PI(), 3), 1e15 + 1, 100 * 1.1e0
SELECT CAST(-1 AS UNSIGNED), CAST('abc' AS DECIMAL(5,2)), CAST(NULL AS SIGNED), CAST(999.999 AS DECIMAL(4,2)), CAST('12abc' AS SIGNED), CAST(TRUE AS CHAR)
SELECT FORMAT(1234567.891, 2, 'de_DE')
SELECT GREATEST('10', 9), LEAST(1.5, 2), GREATEST(1, 2.5e0), GREATEST('a', 'B'), NULLIF('a', 'A'), COALESCE(NULL, NULL)
UPDATE {t} SET Total = `T Score` + `A Score` + `E Score` - `Pen.`
UPDATE {t} SET Total = ROUND(CAST(Total AS DECIMAL(6,3)) * 1.05, 3), `Pen.` = 0.00 WHERE Nation = 'Russia'
-- std-292
SELECT Season, DATEDIFF(STR_TO_DATE(`Season Finale`, '%M %d, %Y'), STR_TO_DATE(`Season Premiere`, '%M %d, %Y')) / 7 FROM {t} LIMIT 4
SELECT TIMESTAMPDIFF(YEAR, MIN(STR_TO_DATE(`Season Premiere`, '%M %d, %Y')), MAX(STR_TO_DATE(`Season Finale`, '%M %d, %Y'))) FROM {t}
SELECT DATE_ADD(STR_TO_DATE(`Season Premiere`, '%M %d, %Y'), INTERVAL Episodes WEEK) FROM {t} LIMIT 3
SELECT GREATEST(STR_TO_DATE(`Season Premiere`, '%M %d, %Y'), '2006-06-01') FROM {t} LIMIT 2
SELECT STR_TO_DATE(RIGHT(`Season Premiere`, 4), '%Y'), CAST(`Season Premiere` AS DATE) FROM {t} LIMIT 2
SELECT DATE_ADD('2020-01-01 10:00:00', INTERVAL '1:30' HOUR_MINUTE)
SELECT EXTRACT(HOUR FROM '2020-01-01 10:20:30'), DATE_FORMAT('2020-01-05 15:04:05', '%r %T %W %U %%'), TIMESTAMP('2020-01-01'), DATE('2020-01-01 10:00') + 0
SELECT TIMESTAMP('2020-01-01', '10:00:00')
SELECT CONVERT_TZ('2020-01-01 12:00:00', '+00:00', '+02:00')
SELECT DATE_FORMAT('2020-03-04', GET_FORMAT(DATE, 'USA'))
SELECT FROM_UNIXTIME(86400, '%Y-%m-%d'), UNIX_TIMESTAMP('2000-01-01')
SELECT YEAR(CURDATE()) > 2000, DATEDIFF(NOW(), CURRENT_DATE), CURDATE() - INTERVAL 1 DAY < NOW()
SELECT DATE '2020-13-01'
SELECT DATEADD(day, 1, '2020-01-01')
-- std-271
SELECT Player FROM {t} WHERE `No.` = 1 OR `No.` LIKE '%,%'
SELECT Player FROM {t} WHERE No. = 1
SELECT SUBSTRING_INDEX(Player, ' ', -1) last, COUNT(*) FROM {t} GROUP BY last HAVING COUNT(*) > 1
SELECT Player AS 'full name', Position AS "pos" FROM {t} ORDER BY `full name` DESC LIMIT 2
SELECT Player AS key FROM {t}
SELECT Player FROM {t} WHERE BINARY Position = 'guard' OR STRCMP(Position, 'CENTER') = 0
SELECT LPAD(`No.`, 3, 0), TRIM(LEADING '2' FROM `Years in Toronto`), LTRIM(RTRIM(Player)), CONCAT(1.0, 2e0, 1/4), Player + ' x' FROM {t} LIMIT 2
SELECT CHARINDEX(' ', Player) FROM {t}
SELECT MAKE_SET(5, 'a', 'b', 'c'), FIELD('B', 'a', 'b'), FIND_IN_SET('b', 'a, b'), SUBSTRING('abc', -5), LEFT(12345, 2), REVERSE(1.50)
SELECT REPLACE(Player, 'a') FROM {t}
SELECT SUBSTRING_INDEX(Player, ' ') FROM {t}
SELECT table_name, table_rows FROM information_schema.tables WHERE table_schema = DATABASE()
SELECT GROUP_CONCAT(column_name ORDER BY ordinal_position) FROM information_schema.columns WHERE table_name = 'Toronto Raptors Players'
SELECT name FROM sqlite_master
DESC {t}
SHOW TABLES LIKE '%Raptors%'
-- std-285
INSERT INTO {t} VALUES (20, 'Neu', 16, 1.0, '', NULL) ;; SELECT * FROM {t} WHERE Position = 20
INSERT INTO {t} (Position, Name) SELECT MAX(CAST(Position AS UNSIGNED)) + 1, 'Neu' FROM {t} ;; SELECT Position, Points IS NULL FROM {t} WHERE Name = 'neu'
INSERT INTO {t} (Name, Points) VALUES ('a', 10 / 4), ('b', 2 * 1.50), ('c', -0), ('d', DATE '2020-01-02')
INSERT INTO {t} (Name, Wins) VALUES ('a', 1)
INSERT INTO {t} () VALUES ()
INSERT IGNORE INTO {t} (Name) VALUE ('x')
INSERT INTO {t} (Name, Points) VALUES ('x', '1') ON DUPLICATE KEY UPDATE Points = VALUES(Points)
INSERT INTO {t} SELECT * FROM {t} WHERE Position = '1' ;; SELECT Name, COUNT(*) FROM {t} GROUP BY Name HAVING COUNT(*) > 1
UPDATE {t} SET Points = Points + 2, Played = CAST(Played AS UNSIGNED) + 1 WHERE Name LIKE 'VfL%' ;; SELECT SUM(Points), MAX(Played) FROM {t}
UPDATE {t} SET Name = TRIM(REGEXP_REPLACE(Name, '\\(.\\)', '')) ;; SELECT COUNT(*) FROM {t} WHERE Name LIKE '%(%'
UPDATE {t} SET Points = NULL WHERE Lost > 8 ;; SELECT COUNT(Points), AVG(Points), MIN(Points), SUM(Points IS NULL) FROM {t}
UPDATE {t} SET Points += 1
UPDATE {t} SET (Points, Lost) = (1, 2)
UPDATE {t} SET Points = AVG(Points)
UPDATE {t} a, {t} b SET a.Points = b.Points WHERE a.Position = '2' AND b.Name = 'ESC Kempten (N)'
DELETE FROM {t} ORDER BY Points + 0, Name LIMIT 3 ;; SELECT COUNT(*), MIN(Points + 0) FROM {t}
DELETE FROM {t} s WHERE s.Drawn = 0
DELETE FROM {t} WHERE Name IN (SELECT Name FROM {t} WHERE Lost > 5)
ALTER TABLE {t} ADD Won INT DEFAULT 0 ;; UPDATE {t} SET Won = Played - Drawn - Lost ;; SELECT SUM(Won), AVG(Won) FROM {t}
ALTER TABLE {t} MODIFY Points DECIMAL(5,1) ;; SELECT MAX(Points), AVG(Points) FROM {t}
CREATE TABLE n (id INT PRIMARY KEY, v VARCHAR(5)) ;; INSERT INTO n VALUES (1, 'a') ;; SELECT * FROM n
RENAME TABLE {t} TO s ;; SELECT COUNT(*) FROM s
SET sql_mode = '' ;; SELECT Drawn, Name, MAX(Points + 0) FROM {t} GROUP BY Drawn
SET @m = (SELECT AVG(Points) FROM {t}) ;; SELECT COUNT(*), @m FROM {t} WHERE Points > @m
TRUNCATE {t} ;; SELECT COUNT(*), MAX(Name) FROM {t}
